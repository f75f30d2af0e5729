import { ConfigError } from '../config/issues.ts'
import { Fault, messageOf, Refusal } from '../domain/problem.ts'
import { EXIT, Exit, type ExitCode } from './exit.ts'
import { bold, dim, inform, red } from './terminal/text.ts'

/** Prints the cause and the fix, and answers with the exit status. */
export function reportFailure(error: unknown): ExitCode {
  inform([red('Error: '), messageOf(error)])
  if (error instanceof Fault) inform([bold('Fix: '), error.fix])
  else if (process.env.SUPERAGENT_LOG === 'debug' && error instanceof Error) inform(dim(error.stack ?? ''))
  else if (!(error instanceof Refusal)) inform(dim('SUPERAGENT_LOG=debug shows where this came from'))

  if (error instanceof Exit) return error.code
  if (error instanceof ConfigError) return EXIT.usage
  return error instanceof Refusal ? EXIT.refused : EXIT.failed
}
