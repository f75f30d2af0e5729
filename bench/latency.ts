import { pause } from '../src/support/backoff.ts'
import { startBoss } from './baselines/boss.ts'
import { timeToEffect } from './harness/effect-start.ts'
import { scratchFolder } from './harness/folders.ts'
import { inTurns, median, quantile } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { startService, TIMED_INBOX } from './harness/service.ts'
import { request, ticketThread } from './harness/traffic.ts'

const TURNS = { warmUp: 100, rounds: 300 }
const IDLE_MS = 10

/** The event is a request: its Ticket is made before the effect, the receipt, can start. */
export default async function latency(): Promise<Row[]> {
  using folder = scratchFolder()
  await using service = await startService(folder.path, { sources: TIMED_INBOX })
  await using boss = await startBoss('--timed')
  await using notifiedBoss = await startBoss('--timed', '--notify')

  const on = (server: typeof service | typeof boss) => async (n: number) => {
    await pause(IDLE_MS)
    return timeToEffect(server, request(`request-${n}`, ticketThread(n), n))
  }
  const { ours, sent, notified } = await inTurns(TURNS, {
    ours: on(service),
    sent: on(boss),
    notified: on(notifiedBoss),
  })
  await service.effectsDone()
  for (const each of [service, boss, notifiedBoss]) await each.verify(TURNS.warmUp + TURNS.rounds)

  const row = (what: string, of: (values: number[]) => number): Row => ({
    what,
    unit: 'ms',
    figure: of(ours),
    baseline: { name: 'pg-boss', figure: Math.min(of(sent), of(notified)) },
  })
  return [
    { ...row("One event to its effect's start, idle, median", median), target: { atMost: 1 } },
    row('The same, 99th percentile', (values) => quantile(values, 0.99)),
  ]
}
