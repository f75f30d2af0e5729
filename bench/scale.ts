import assert from 'node:assert/strict'
import { execa } from 'execa'
import { routes } from '../src/api/routes.ts'
import { builtCommand, scratchFolder } from './harness/folders.ts'
import { seedHistory, TRIGGERS_PER_TICKET, waitingThreads } from './harness/history.ts'
import { submitAll, TOKEN } from './harness/load.ts'
import { inTurns, median, timed } from './harness/measure.ts'
import { quiet } from './harness/processes.ts'
import type { Row } from './harness/report.ts'
import { type Service, startService } from './harness/service.ts'
import { mix, ticketThread } from './harness/traffic.ts'

const TICKETS = { large: 100_000, small: 1000 }
const EVENTS = 5000
const INTAKE_TURNS = { warmUp: 1, rounds: 3 }
const READ_TURNS = { warmUp: 10, rounds: 30 }
const PROCESS_TURNS = { warmUp: 1, rounds: 5 }

type Size = keyof typeof TICKETS

/** A stream, which never ends. */
const UNMEASURED = ['GET /api/events']
/** The panel's first page asks for these. */
const PANEL = ['/api/status', '/api/tickets?state=open', '/api/sources', '/api/refused', '/api/stats']
const FILTERED = [
  '/api/tickets?state=open',
  '/api/tickets?stage=waiting',
  '/api/tickets?outcome=completed',
  '/api/decisions?kind=accept',
]
const SEARCHES = ['parser', 'parser cache login', 'widget500', 'parser widget500', 'absent', 'request-500']

/** A path for each GET route, by the route's name, with the ids of a Ticket from the middle of the history. */
async function readsOf({ api }: Service, size: Size) {
  const middle = TICKETS[size] / 2
  const { tickets, triggers } = await api.get(`/api/search?q=request-${middle}`)
  const ids: Record<string, string> = {
    tickets: tickets[0].id,
    triggers: triggers[0].id,
    decisions: triggers[0].disposition.decisionIds[0],
    threads: encodeURIComponent(`local:${ticketThread(middle)}`),
    sources: 'local',
    versions: (await api.get('/api/status')).policy.version,
  }
  const names = Object.keys(routes).filter((name) => name.startsWith('GET ') && !UNMEASURED.includes(name))
  const paths = names.map((name) => {
    const path = name.slice('GET '.length)
    const filled = path.replace(/(\w+)\/\{\w+\}/, (_, kind: string) => `${kind}/${ids[kind]}`)
    return [path, /search|why/.test(path) ? `${filled}?q=request-${middle}` : filled] as const
  })
  return { ticketId: tickets[0].id as string, paths: new Map(paths) }
}

async function compared(what: string, turns: typeof READ_TURNS, sample: (size: Size, n: number) => Promise<number>) {
  const { large, small } = await inTurns(turns, { large: (n) => sample('large', n), small: (n) => sample('small', n) })
  const baseline = { name: 'a hundredth', figure: median(small) }
  return { what, unit: 'ms', figure: median(large), baseline, target: { atMost: 2 } } satisfies Row
}

/** One row for many: the one that grew most. */
async function worstOf(what: string, names: string[], read: (size: Size, name: string) => Promise<unknown>) {
  const rows: Awaited<ReturnType<typeof compared>>[] = []
  for (const name of names) rows.push(await compared(name, READ_TURNS, (size) => timed(() => read(size, name))))
  const growth = (row: (typeof rows)[number]) => row.figure / row.baseline.figure
  const worst = rows.reduce((one, other) => (growth(other) > growth(one) ? other : one))
  return { ...worst, what: `${what}, the worst of ${names.length}: \`${worst.what}\`` }
}

async function commandLine(services: Record<Size, Service>, ticketOf: (size: Size) => string): Promise<Row[]> {
  const run = (...args: string[]) => timed(() => execa(process.execPath, args, { env: { SUPERAGENT_TOKEN: TOKEN } }))
  const { help, bare } = await inTurns(PROCESS_TURNS, {
    help: () => run(builtCommand(), '--help'),
    bare: () => run('-e', ''),
  })
  const rows: Row[] = [
    {
      what: 'Command `--help`',
      unit: 'ms',
      figure: median(help),
      baseline: { name: 'bare Node', figure: median(bare) },
    },
  ]
  for (const name of ['status', 'tickets', 'show']) {
    const sample = (size: Size) =>
      run(builtCommand(), name, ...(name === 'show' ? [ticketOf(size)] : []), '--config', services[size].configFile)
    rows.push(await compared(`Command \`${name}\``, PROCESS_TURNS, sample))
  }
  return rows
}

export default async function scale(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const bySize = async <Value>(make: (size: Size) => Promise<Value>) => ({
    large: await make('large'),
    small: await make('small'),
  })
  const folders = await bySize(async (size) => {
    const { path } = parts.use(scratchFolder())
    await seedHistory(path, TICKETS[size])
    return path
  })
  const startUp = await compared('Start-up, at 1,000,000 Triggers and 100,000 Tickets', PROCESS_TURNS, async (size) => {
    await using service = await startService(folders[size])
    return service.startUpMs
  })

  const services = await bySize(async (size) => parts.use(await startService(folders[size])))
  await bySize((size) => quiet(services[size].pid))
  const reads = await bySize((size) => readsOf(services[size], size))
  const read = (size: Size, path: string) => services[size].api.request('GET', reads[size].paths.get(path) ?? path)
  const rows = [
    startUp,
    await worstOf('API reads', [...reads.large.paths.keys(), ...FILTERED], read),
    await worstOf('Searches', SEARCHES, async (size, words) => {
      const { tickets } = await services[size].api.get(`/api/search?q=${encodeURIComponent(words)}`)
      assert.equal(tickets.length > 0, words !== 'absent', `Whether "${words}" is found`)
    }),
    await compared("The panel's first reads", READ_TURNS, (size) =>
      timed(async () => {
        for (const path of PANEL) await read(size, path)
      }),
    ),
    ...(await commandLine(services, (size) => reads[size].ticketId)),
    await compared('Intake of 5,000 events', INTAKE_TURNS, (size, round) =>
      timed(async () => {
        await submitAll(services[size].port, mix(`round-${round}`, EVENTS, waitingThreads(TICKETS[size])))
        await services[size].effectsDone()
      }),
    ),
  ]
  await bySize(async (size) => {
    assert.equal(services[size].count('tickets'), TICKETS[size])
    const stored = (INTAKE_TURNS.warmUp + INTAKE_TURNS.rounds) * EVENTS * 0.9
    services[size].verify(stored, TICKETS[size] * TRIGGERS_PER_TICKET)
  })
  return rows
}
