import assert from 'node:assert/strict'
import { scratchFolder } from './harness/folders.ts'
import { submitAll } from './harness/load.ts'
import { inTurns, median, timed } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { seed } from './harness/seeder.ts'
import { startService } from './harness/service.ts'
import { chatter, numbered, ticketThread } from './harness/traffic.ts'

const [LONG, SHORT] = [ticketThread(0), ticketThread(1)]
const TURNS = { warmUp: 10, rounds: 40 }

/** Each Thread has a Ticket, which every message reaches and none of which it has read. */
export default async function longThread(): Promise<Row[]> {
  using folder = scratchFolder()
  await seed(folder.path, (seeder) => seeder.waitingTickets(2))
  await using service = await startService(folder.path)
  const { api, port } = service
  const messages = (thread: string, count: number) => numbered(count, (n) => chatter(`${thread}-${n}`, thread, n))
  await submitAll(port, messages(SHORT, 100))
  const fillMs = await timed(() => submitAll(port, messages(LONG, 10_000)))

  const compared = async (what: string, run: (thread: string, n: number) => Promise<unknown>): Promise<Row> => {
    const on = (thread: string) => (n: number) => timed(() => run(thread, n))
    const { long, short } = await inTurns(TURNS, { long: on(LONG), short: on(SHORT) })
    const baseline = { name: '100 messages', figure: median(short) }
    return { what, unit: 'ms', figure: median(long), baseline, target: { atMost: 2 } }
  }
  const rows = [
    { what: 'Taking in a Thread of 10,000 messages', unit: 'ms', figure: fillMs },
    await compared('One more message on it', (thread, n) => api.submit(chatter(`more-${thread}-${n}`, thread, n))),
    await compared("Reading it, its latest page and its Ticket's timeline", async (thread) => {
      const path = `/api/threads/local%3A${thread}`
      const [ticket] = (await api.get(`/api/search?q=${thread}`)).tickets
      await api.get(path)
      assert.equal((await api.get(`${path}/triggers`)).items.length, 50)
      await api.get(`/api/tickets/${ticket.id}`)
      assert.equal((await api.get(`/api/tickets/${ticket.id}/timeline?order=newest`)).items.length, 50)
    }),
  ]
  const stored = 10_100 + 2 * (TURNS.warmUp + TURNS.rounds)
  await service.effectsDone()
  service.verify(stored, 2)
  assert.equal(service.count('inputs where "triggerSeq" is not null'), stored + 2)
  return rows
}
