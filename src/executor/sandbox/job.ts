import type { Readable, Writable } from 'node:stream'

/** A command and all that it may touch. Paths are absolute, and the same inside the sandbox as outside. */
export interface Job {
  command: string[]
  /** Writable. Neither this nor any other path here may lie inside a writable one, where it could become a link. */
  cwd: string
  /** Writable, and created when missing. */
  home: string
  writable?: string[]
  readable?: string[]
  env?: Record<string, string>
  /** Hosts that it may reach. Absent, or by the entry `defaults`: the package registries. */
  allow?: string[] | undefined
  /** Hears, as `host:port`, of the first few others that it tried to reach, once each. */
  onRefused?: ((host: string) => void) | undefined
}

export interface Running {
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /** The exit code, once the command and all that it started are gone. */
  exited: Promise<number>
  kill(): Promise<void>
}

export interface RunOptions {
  timeoutMs?: number
  /** Kills the command. */
  signal?: AbortSignal
  input?: string
  /** Both streams, as they come. */
  onOutput?: (text: string) => void
}

export interface Outcome {
  code: number
  /** The last million characters. */
  stdout: string
  stderr: string
  timedOut: boolean
}
