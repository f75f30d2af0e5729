export type TranscriptKind =
  /** What the host sent to the agent: a turn's Inputs, or steering. */
  | 'input'
  | 'message'
  | 'thought'
  /** `text` is the call's input. */
  | 'tool-call'
  | 'tool-result'
  /** The host's own line: a launch, the prepare command's output, a failure. */
  | 'host'

/** One step of a Ticket's work. Secrets are masked, and long text is cut in the middle. */
export interface TranscriptEntry {
  at: number
  kind: TranscriptKind
  text: string
  /** The tool's name, on a call and on its result. */
  tool?: string
  /** Joins a result to its call. */
  callId?: string
  failed?: boolean
}

/** What the commits last given to `publish` change, whether they were pushed or are held. */
export interface Diff {
  patch: string
  truncated: boolean
}
