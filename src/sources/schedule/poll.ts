import { Cron } from 'croner'
import { z } from 'zod'
import { pause } from '../../support/backoff.ts'
import type { SourceHost } from '../contract.ts'
import { eventOf, firingId } from './events.ts'
import type { Options } from './options.ts'

/** Timers stand still while a machine sleeps, so the clock is read again at least this often. */
const LONGEST_WAIT_MS = 30_000

/** Everything due up to `at` by `schedule` is dealt with. `thread` is that of the last firing that asked for work. */
const position = z.object({ schedule: z.string(), at: z.number(), thread: z.string().optional() })

export async function poll(options: Options, host: SourceHost, signal: AbortSignal): Promise<void> {
  const cron = new Cron(options.cron, { timezone: options.timezone })
  const schedule = `${options.cron} ${options.timezone}`
  let last = position.safeParse(await host.position('last')).data
  // A new or changed schedule has missed nothing.
  if (last?.schedule !== schedule) {
    last = { ...last, schedule, at: host.now() }
    await host.receive([], { last })
  }
  while (!signal.aborted) {
    const now = host.now()
    // The clock was set back. A firing whose time comes again has the same id, and so is not repeated.
    if (last.at > now) last = { ...last, at: now }
    const next: number = cron.nextRun(new Date(last.at))?.getTime() ?? Infinity
    if (next > now) {
      await pause(Math.min(next - now, LONGEST_WAIT_MS), signal)
      continue
    }
    // Of the firings missed while the service was down, only the latest is made up for.
    const at = Math.max(next, cron.previousRuns(1, new Date(now + 1))[0]?.getTime() ?? next)
    const id = firingId(at)
    const running: string | undefined = last.thread && (await host.busy(last.thread)) ? last.thread : undefined
    const event = running
      ? { id, filtered: `Skipped, as the work of ${running} was still going on` }
      : await eventOf(options, host, at)
    last = { schedule, at, thread: running ?? id }
    await host.receive([event], { last })
  }
}
