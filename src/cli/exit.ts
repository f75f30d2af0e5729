import { Fault } from '../domain/problem.ts'

/** What a command's exit status means. docs/cli.md lists them for scripts. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  noService: 3,
  needsPerson: 4,
  refused: 5,
  interrupted: 130,
} as const

export type ExitCode = (typeof EXIT)[keyof typeof EXIT]

/** A `Fault` that ends the command with another status than `failed`. */
export class Exit extends Fault {
  readonly code: ExitCode

  constructor(code: ExitCode, message: string, fix: string) {
    super(message, fix)
    this.code = code
  }
}
