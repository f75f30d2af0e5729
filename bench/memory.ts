import assert from 'node:assert/strict'
import { startGitHub } from '../src/standins/github/github.ts'
import { pause } from '../src/support/backoff.ts'
import { scratchFolder } from './harness/folders.ts'
import { whileSubmitting } from './harness/load.ts'
import { median, samples, until } from './harness/measure.ts'
import { AGENT, descendants, processesBelow, quiet, residentMb, startNode } from './harness/processes.ts'
import type { Row } from './harness/report.ts'
import { seed } from './harness/seeder.ts'
import { type Service, startService } from './harness/service.ts'
import { botReport, chatter, numbered, PERSON } from './harness/traffic.ts'

const REPOSITORY = 'acme/widgets'
const TICKETS_PER_SOURCE = 500
const IDLE_SECONDS = 15
const SOAK = { seconds: 180, perSecond: 1000 }
const READS = ['status', 'tickets', 'threads', 'decisions', 'search?q=parser']

async function bareNodeMb(): Promise<number> {
  await using node = startNode(['-e', `setInterval(() => {}, 60_000); console.log('ready')`])
  await node.printed(/(ready)/)
  await quiet(node.pid)
  return residentMb(node.pid)
}

/** The resident size each second, under events that start no worker and the panel's reads. */
async function soak(service: Service, threads: string[]): Promise<number[]> {
  const events = numbered(SOAK.seconds * SOAK.perSecond * 10, (n) =>
    n % 2 ? botReport(`soak-${n}`, threads[n % threads.length] ?? '', n) : chatter(`soak-${n}`, `talk-${n}`, n),
  )
  const { result, stored } = await whileSubmitting(service.port, events, SOAK, () =>
    samples(SOAK.seconds, async () => {
      for (const path of READS) await service.api.get(`/api/${path}`)
      await pause(1000)
      return residentMb(service.pid)
    }),
  )
  service.verify(stored, 2 * TICKETS_PER_SOURCE)
  return result
}

export default async function memory(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const github = parts.adopt(await startGitHub(), (each) => each.close())
  const repository = github.createRepository(REPOSITORY, { files: { 'README.md': '# widgets\n' }, writers: [PERSON] })
  const folder = parts.use(scratchFolder()).path
  const threads = await seed(folder, async (seeder) => {
    const threadOf = (n: number) => repository.openIssue(PERSON, { title: `Widget ${n}`, body: 'It is broken.' }).key
    await seeder.waitingTickets(TICKETS_PER_SOURCE, { source: 'github', threadOf })
    return seeder.waitingTickets(TICKETS_PER_SOURCE)
  })
  // The Source hears what happens from its first second on, and the issues must be older than that.
  github.advance(2000)
  const { polling: _, ...atDefaultPace } = github.sourceEntry(REPOSITORY)
  const settings = {
    executor: {},
    sources: { local: { kind: 'inbox' }, github: atDefaultPace },
    policy: { sources: { local: { allowed: [PERSON] }, github: { allowed: [PERSON] } } },
  }
  const service = parts.use(await startService(folder, settings, { GITHUB_TOKEN: github.token }))

  await until('the spare is there', () => processesBelow(service.pid, AGENT).length > 0, 200)
  await pause(IDLE_SECONDS * 1000)
  const idle = residentMb(service.pid)
  const total = (pids: number[]) => pids.reduce((sum, pid) => sum + residentMb(pid), 0)
  const broker = total(processesBelow(service.pid, /broker\/main/))
  const spare = total(descendants(service.pid)) - broker
  const { problems, stages } = await service.api.get('/api/status')
  assert.deepEqual({ problems, waiting: stages.waiting }, { problems: [], waiting: 2 * TICKETS_PER_SOURCE })
  assert(github.traffic.counts.requests > 0, 'GitHub was never polled')

  const sizes = await soak(service, threads)
  const third = (index: number) => median(sizes.slice((index * SOAK.seconds) / 3, ((index + 1) * SOAK.seconds) / 3))
  const baseline = { name: 'bare Node', figure: await bareNodeMb() }
  return [
    { what: 'Memory, idle with 1,000 waiting Tickets', unit: 'MB', figure: idle, baseline, target: { atMost: 3 } },
    { what: "Apart: the spare, with its sandbox's processes", unit: 'MB', figure: spare },
    { what: "Apart: the sandbox's broker", unit: 'MB', figure: broker },
    {
      what: `Memory in the last third of ${SOAK.seconds} s at 1,000 events a second`,
      unit: 'MB',
      figure: third(2),
      baseline: { name: 'middle third', figure: third(1) },
      target: { atMost: 1.05 },
    },
  ]
}
