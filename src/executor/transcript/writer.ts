import { appendFileSync, mkdirSync, rmSync, statSync } from 'node:fs'
import type { SessionUpdate, ToolCallContent } from '@agentclientprotocol/sdk'
import type { TranscriptEntry } from '../../domain/transcript.ts'
import type { Log } from '../../support/log.ts'
import type { Secrets } from '../../support/secrets.ts'
import { maskTokens } from '../secret-scan.ts'
import { type Segment, segmentAt, segmentsIn } from './segments.ts'

const SEGMENT_BYTES = 512 * 1024
const SEGMENTS_KEPT = 16
const LONGEST_ENTRY = 16_000
const LONGEST_NAME = 200
const OPEN_CALLS_KEPT = 100
/** An agent may stream a word at a time. Text that pauses this long is taken to be whole. */
const PAUSE_MS = 500

function cutInTheMiddle(text: string): string {
  if (text.length <= LONGEST_ENTRY) return text
  const half = LONGEST_ENTRY / 2
  return `${text.slice(0, half)}\n… ${text.length - LONGEST_ENTRY} characters left out …\n${text.slice(-half)}`.toWellFormed()
}

function textOf(content: ToolCallContent): string {
  if (content.type === 'diff') return `Edited ${content.path}`
  return content.type === 'content' && content.content.type === 'text' ? content.content.text : ''
}

/** Appends to one Ticket's transcript, dropping its oldest part once it is full. */
export class TranscriptWriter {
  readonly #folder: string
  readonly #context: { secrets: Secrets; log: Log }
  readonly #written: () => void
  readonly #calls = new Map<string, string>()
  #segment: (Segment & { size: number }) | undefined
  #spoken: { kind: 'message' | 'thought'; text: string; timer: NodeJS.Timeout } | undefined

  constructor(folder: string, context: { secrets: Secrets; log: Log }, written: () => void) {
    this.#folder = folder
    this.#context = context
    this.#written = written
  }

  /** Never throws: a transcript that cannot be written must not stop the work. */
  add({ text, tool, callId, ...rest }: Omit<TranscriptEntry, 'at'>): void {
    this.flush()
    const mask = (each: string) => maskTokens(this.#context.secrets.mask(each))
    const entry: TranscriptEntry = {
      at: Date.now(),
      ...rest,
      text: cutInTheMiddle(mask(text)),
      tool: tool && mask(tool).slice(0, LONGEST_NAME),
      callId: callId?.slice(0, LONGEST_NAME),
    }
    try {
      this.#append(`${JSON.stringify(entry)}\n`)
      this.#written()
    } catch (err) {
      this.#segment = undefined
      this.#context.log.warn({ err }, 'A transcript could not be written')
    }
  }

  see(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (update.content.type !== 'text') return
        return this.#speak(update.sessionUpdate === 'agent_message_chunk' ? 'message' : 'thought', update.content.text)
      case 'tool_call': {
        const tool = update.title.replace(/^(?:mcp__)?superagent_+/, '')
        if (this.#calls.size >= OPEN_CALLS_KEPT) this.#calls.clear()
        this.#calls.set(update.toolCallId, tool)
        return this.add({
          kind: 'tool-call',
          tool,
          callId: update.toolCallId,
          text: JSON.stringify(update.rawInput ?? {}),
        })
      }
      case 'tool_call_update': {
        const { toolCallId: callId, status, content } = update
        if (status !== 'completed' && status !== 'failed') return
        const text = (content ?? []).map(textOf).join('\n')
        this.add({ kind: 'tool-result', tool: this.#calls.get(callId), callId, text, failed: status === 'failed' })
        return void this.#calls.delete(callId)
      }
      default:
    }
  }

  flush(): void {
    if (!this.#spoken) return
    const { kind, text, timer } = this.#spoken
    clearTimeout(timer)
    this.#spoken = undefined
    this.add({ kind, text })
  }

  #speak(kind: 'message' | 'thought', text: string): void {
    if (this.#spoken && (this.#spoken.kind !== kind || this.#spoken.text.length > LONGEST_ENTRY)) this.flush()
    this.#spoken ??= { kind, text: '', timer: setTimeout(() => this.flush(), PAUSE_MS) }
    this.#spoken.text += text
    this.#spoken.timer.refresh()
  }

  #append(line: string): void {
    let segment = this.#segment ?? this.#lastSegment()
    if (segment.size >= SEGMENT_BYTES) {
      segment = { ...segmentAt(this.#folder, segment.start + segment.size), size: 0 }
      for (const { file } of segmentsIn(this.#folder).slice(0, 1 - SEGMENTS_KEPT)) rmSync(file)
    }
    appendFileSync(segment.file, line)
    this.#segment = { ...segment, size: segment.size + Buffer.byteLength(line) }
  }

  #lastSegment(): Segment & { size: number } {
    mkdirSync(this.#folder, { recursive: true })
    const last = segmentsIn(this.#folder).at(-1)
    if (!last) return { ...segmentAt(this.#folder, 0), size: 0 }
    // Ends a line that a crash may have cut short.
    appendFileSync(last.file, '\n')
    return { ...last, size: statSync(last.file).size }
  }
}
