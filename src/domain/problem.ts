/** Something wrong with the system as a whole, shown once however many Tickets it touches. */
export interface Problem {
  /** Names the thing that is wrong, such as `model` or `source:github`. */
  key: string
  message: string
  fix: string
  since: number
}

/** One line of `doctor`. */
export type Check =
  | { name: string; ok: true; detail?: string }
  | { name: string; ok: false; detail: string; fix: string }

/** A failure whose cause and fix are known, and worth showing to the operator as they are. */
export class Fault extends Error {
  readonly fix: string

  constructor(message: string, fix: string, options?: ErrorOptions) {
    super(message, options)
    this.fix = fix
  }
}

export type RefusalCode = 'not_found' | 'invalid' | 'conflict' | 'forbidden' | 'too_large' | 'rate_limited'

/** A request that a rule forbids. Nothing changed, and the message says why to whoever asked. */
export class Refusal extends Error {
  readonly code: RefusalCode

  constructor(code: RefusalCode, message: string) {
    super(message)
    this.code = code
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** For what is wrong on one machine only. Such a problem goes when its node does. */
export function nodeProblemKey(node: string, topic: string): string {
  return `node:${node}:${topic}`
}
