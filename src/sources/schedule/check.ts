import { Cron } from 'croner'
import { type Check, messageOf } from '../../domain/problem.ts'
import { Fault, type SourceHost } from '../contract.ts'
import { eventOf, firingId } from './events.ts'
import type { Options } from './options.ts'

/** Builds the next firing, so that a wrong `channel` or `repository` shows before it is due. */
export async function check(options: Options, host: SourceHost): Promise<Check[]> {
  const name = 'next firing'
  const at = new Cron(options.cron, { timezone: options.timezone }).nextRun(new Date(host.now()))?.getTime()
  if (!at) return [{ name, ok: false, detail: `${options.cron} lies in the past`, fix: 'Change or remove the Source' }]
  try {
    await eventOf(options, host, at)
    return [{ name, ok: true, detail: firingId(at) }]
  } catch (error) {
    const fix = error instanceof Fault ? error.fix : 'Check `channel` and `repository`'
    return [{ name, ok: false, detail: messageOf(error), fix }]
  }
}
