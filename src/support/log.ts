import { levels, type Logger, pino } from 'pino'
import { Fault } from '../domain/problem.ts'
import type { Secrets } from './secrets.ts'

export type Log = Logger

/** JSON lines on standard error. Masking the finished line covers every field, whoever logged it. */
export function createLog(secrets: Secrets, level = process.env.SUPERAGENT_LOG || 'info'): Log {
  const known = [...Object.keys(levels.values), 'silent']
  if (!known.includes(level.toLowerCase()))
    throw new Fault(`SUPERAGENT_LOG is "${level}", which is no level`, `Set it to one of: ${known.join(', ')}`)
  return pino({ level, base: null, hooks: { streamWrite: (line) => secrets.mask(line) } }, process.stderr)
}
