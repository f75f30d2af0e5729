import assert from 'node:assert/strict'
import { scratchFolder } from './harness/folders.ts'
import { inTurns, median, timed } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { seed } from './harness/seeder.ts'
import { startService } from './harness/service.ts'
import { botReport, chatter } from './harness/traffic.ts'

const TICKETS = 100
const TURNS = { warmUp: 20, rounds: 100 }

export default async function fanOut(): Promise<Row[]> {
  using folder = scratchFolder()
  await seed(folder.path, async (seeder) => {
    const following = (count: number, key: string) =>
      seeder.waitingTickets(count, {
        threadOf: (n) => `${key}-follower-${n}`,
        during: ({ id }) => seeder.engine.follow(id, 'local', { key }),
      })
    await following(TICKETS, 'wide')
    await following(1, 'narrow')
  })
  await using service = await startService(folder.path)

  const compared = async (what: string, make: typeof chatter): Promise<Row> => {
    const on = (thread: string) => (n: number) =>
      timed(() => service.api.submit(make(`${make.name}-${thread}-${n}`, thread, n)))
    const { wide, narrow } = await inTurns(TURNS, { wide: on('wide'), narrow: on('narrow') })
    return { what, unit: 'ms', figure: median(wide), baseline: { name: 'to one', figure: median(narrow) } }
  }
  const rows = [
    await compared('A Trigger fanned out to 100 Tickets, as context', botReport),
    await compared('The same, waking each', chatter),
  ]
  const sent = 2 * (TURNS.warmUp + TURNS.rounds)
  await service.effectsDone()
  service.verify(2 * sent, TICKETS + 1)
  assert.equal(service.count('inputs where "triggerSeq" is not null'), (sent + 1) * (TICKETS + 1))
  assert.equal(service.count(`tickets where stage in ('queued', 'working')`), TICKETS + 1)
  return rows
}
