import assert from 'node:assert/strict'
import { type Boss, startBoss } from './baselines/boss.ts'
import { rawSqliteRate } from './baselines/raw-sqlite.ts'
import { scratchFolder } from './harness/folders.ts'
import { type InboxEvent, submitAll } from './harness/load.ts'
import { inTurns, median, timed } from './harness/measure.ts'
import { cpuMs } from './harness/processes.ts'
import type { Row } from './harness/report.ts'
import { seed } from './harness/seeder.ts'
import { startService } from './harness/service.ts'
import { agreement, mix, numbered } from './harness/traffic.ts'

const TICKETS = 200
const EVENTS = 10_000
const STORED = EVENTS * 0.9
const RECEIPTS = EVENTS * 0.1
const TURNS = { warmUp: 1, rounds: 3 }
const ALL_ROUNDS = TURNS.warmUp + TURNS.rounds

/** The clock runs from the first request until the last effect has run. */
async function rate(port: number, events: Iterator<InboxEvent>, done: () => Promise<unknown>, stored = STORED) {
  const ms = await timed(async () => {
    assert.deepEqual(await submitAll(port, events), { stored, duplicate: EVENTS - stored })
    await done()
  })
  return (EVENTS * 1000) / ms
}

export default async function events(): Promise<Row[]> {
  using folder = scratchFolder()
  const threads = await seed(folder.path, (seeder) => seeder.waitingTickets(TICKETS))
  await using service = await startService(folder.path)
  await using boss = await startBoss()
  await using notifiedBoss = await startBoss('--notify')
  await using groupingBoss = await startBoss('--grouped')

  const mixed = (round: number) => mix(`round-${round}`, EVENTS, threads)
  const onBoss = (each: Boss) => (round: number) =>
    rate(each.port, mixed(round), () => each.handled((round + 1) * STORED))
  const cpu: number[] = []
  const { ours, sent, notified, grouped } = await inTurns(TURNS, {
    async ours(round) {
      const before = cpuMs(service.pid)
      const perSecond = await rate(service.port, mixed(round), service.effectsDone)
      cpu.push(((cpuMs(service.pid) - before) * 1000) / EVENTS)
      return perSecond
    },
    sent: onBoss(boss),
    notified: onBoss(notifiedBoss),
    grouped: onBoss(groupingBoss),
  })
  for (const each of [boss, notifiedBoss, groupingBoss]) await each.verify(ALL_ROUNDS * STORED)
  assert.equal(service.count('inputs where "triggerSeq" is not null'), TICKETS + ALL_ROUNDS * EVENTS * 0.4)

  const agreements = numbered(EVENTS, (n) => agreement(`agreement-${n}`, threads[n % TICKETS] ?? ''))
  const withEffects = await rate(service.port, agreements, service.effectsDone, EVENTS)
  service.verify(ALL_ROUNDS * STORED + EVENTS, TICKETS)
  assert.equal(service.count(`writes where type = 'receipt'`), TICKETS + ALL_ROUNDS * RECEIPTS + EVENTS)

  const raw = await rawSqliteRate(TICKETS, (seeded) => mix('raw', TURNS.rounds * EVENTS, seeded))
  const ourRate = { what: 'Events, HTTP to Disposition and effect', unit: '/s', figure: median(ours) }
  const same = { ...ourRate, what: 'The same' }
  const bossRate = { name: 'pg-boss', figure: Math.max(median(sent), median(notified)) }
  return [
    { ...ourRate, baseline: bossRate, target: { atLeast: 3 } },
    { ...same, baseline: { name: 'pg-boss, inserts grouped', figure: median(grouped) }, target: { atLeast: 3 } },
    { ...same, baseline: { name: 'raw SQLite', figure: raw } },
    { what: "The service's CPU time an event", unit: 'µs', figure: median(cpu.slice(TURNS.warmUp)) },
    { what: 'Events that each wake a Ticket and send a receipt', unit: '/s', figure: withEffects, baseline: bossRate },
  ]
}
