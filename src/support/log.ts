import { type Logger, pino } from 'pino'
import type { Secrets } from './secrets.ts'

export type Log = Logger

/** JSON lines on standard error. Masking the finished line covers every field, whoever logged it. */
export function createLog(secrets: Secrets, level = process.env.SUPERAGENT_LOG ?? 'info'): Log {
  return pino({ level, base: null, hooks: { streamWrite: (line) => secrets.mask(line) } }, process.stderr)
}
