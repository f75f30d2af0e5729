import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { startGitHub } from '../src/standins/github/github.ts'
import { bash, call, say, steps } from '../src/standins/model/script.ts'
import { startModel } from '../src/standins/model/server.ts'
import { startPostgres } from '../test/support/postgres.ts'
import { builtCommand, scratchFolder } from './harness/folders.ts'
import { submitAll } from './harness/load.ts'
import { timed, until } from './harness/measure.ts'
import { startNode } from './harness/processes.ts'
import type { Row } from './harness/report.ts'
import { startService, stateDirIn } from './harness/service.ts'
import { chatter, numbered, PERSON, request, ticketThread } from './harness/traffic.ts'

const SLOTS = 2
const ROUNDS = 3
const EVENTS = 3000
const DATABASE = { database: { urlEnv: 'DATABASE_URL' } }

const WORK = [
  bash('echo change >change.txt && git add . && git commit -qm Change'),
  call('publish', { title: 'Change', body: 'A change.' }),
  call('report', { status: 'ready', summary: 'Done.' }),
  say('Done.'),
].map((step) => ({ ...step, delayMs: 4000 }))

type Postgres = Awaited<ReturnType<typeof startPostgres>>

/** A database, and the way to ask it for one number. */
async function database(postgres: Postgres) {
  const url = await postgres.createDatabase()
  const figure = async (sql: string) =>
    Number(Object.values((await postgres.query(sql, url.split('/').at(-1))).rows[0])[0])
  return { env: { DATABASE_URL: url }, figure }
}

async function withGitHub(parts: AsyncDisposableStack) {
  const github = parts.adopt(await startGitHub(), (each) => each.close())
  github.traffic.quota.limit = Number.MAX_SAFE_INTEGER
  return { github, repository: github.createRepository('acme/widgets', { files: { 'README.md': 'Widgets\n' } }) }
}

/** Every slot of every node gets the same number of Tickets, each a real worker that commits and publishes. */
async function finishTickets(postgres: Postgres, nodes: number) {
  await using parts = new AsyncDisposableStack()
  const { env, figure } = await database(postgres)
  const model = parts.adopt(await startModel(steps(...WORK)), (each) => each.close())
  const { repository } = await withGitHub(parts)
  const settings = {
    ...DATABASE,
    model: { baseUrl: model.url, apiKeyEnv: null },
    executor: { maxWorkers: SLOTS, spare: false },
    sources: { local: { kind: 'inbox', repository: repository.git.folder } },
  }
  const service = parts.use(await startService(parts.use(scratchFolder()).path, settings, env))
  for (let n = 1; n < nodes; n++) {
    const { path } = parts.use(scratchFolder())
    writeFileSync(join(path, 'superagent.yaml'), stringify({ ...settings, stateDir: stateDirIn(path) }))
    const args = [builtCommand(), 'start', '--role', 'worker', '--config', join(path, 'superagent.yaml')]
    await parts.use(startNode(args, env)).printed(/as the node (\S+)/)
  }

  const tickets = nodes * SLOTS * ROUNDS
  const walBefore = await figure("select pg_current_wal_lsn() - '0/0'")
  const firstCommit = await figure('select txid_current()')
  const ms = await timed(async () => {
    await submitAll(
      service.port,
      numbered(tickets, (n) => request(`request-${n}`, ticketThread(n), n)),
    )
    await until(
      'every Ticket is finished',
      async () => (await figure("select count(*) from tickets where outcome = 'completed'")) === tickets,
      200,
    )
  })
  assert.equal(await figure(`select count(*) from history where body like '%"published"%'`), tickets)
  assert.equal(await figure('select count(distinct node) from assignments'), nodes)
  return {
    perMinute: (tickets * 60_000) / ms,
    commits: ((await figure('select txid_current()')) - firstCommit) / tickets,
    walKb: ((await figure("select pg_current_wal_lsn() - '0/0'")) - walBefore) / tickets / 1024,
  }
}

async function intakeRate(postgres: Postgres): Promise<number> {
  const { env, figure } = await database(postgres)
  using folder = scratchFolder()
  await using service = await startService(folder.path, DATABASE, env)
  const ms = await timed(() =>
    submitAll(
      service.port,
      numbered(EVENTS, (n) => chatter(`chatter-${n}`, `talk-${n % 1000}`, n)),
    ),
  )
  assert.equal(await figure('select count(*) from citations'), EVENTS)
  return (EVENTS * 1000) / ms
}

/** From the signal to the node that polls GitHub, until the other node has recorded a mention made just then. */
async function secondsToMove(postgres: Postgres, signal: 'SIGKILL' | 'SIGSTOP'): Promise<number> {
  await using parts = new AsyncDisposableStack()
  const { env, figure } = await database(postgres)
  const { github, repository } = await withGitHub(parts)
  const settings = { ...DATABASE, sources: { github: github.sourceEntry('acme/widgets') }, policy: {} }
  const start = async () =>
    parts.use(await startService(parts.use(scratchFolder()).path, settings, { ...env, GITHUB_TOKEN: github.token }))
  const mention = async (triggers: number) => {
    repository.openIssue(PERSON, { title: 'Hello', body: '@helper hello' })
    await until(
      'the mention is a Trigger',
      async () => (await figure('select count(*) from triggers')) === triggers,
      100,
    )
  }
  const first = await start()
  await mention(1)
  await start()
  process.kill(first.pid, signal)
  if (signal === 'SIGSTOP') parts.defer(() => void process.kill(first.pid, 'SIGKILL'))
  return (await timed(() => mention(2))) / 1000
}

export default async function fleet(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const postgres = parts.adopt(await startPostgres({ durable: true }), (each) => each.stop())
  const one = await finishTickets(postgres, 1)
  const three = await finishTickets(postgres, 3)
  return [
    {
      what: 'Tickets finished on three nodes, a 4 s model',
      unit: '/min',
      figure: three.perMinute,
      baseline: { name: 'one node', figure: one.perMinute },
      target: { atLeast: 2.5 },
    },
    { what: "PostgreSQL's writing transactions a Ticket", unit: '', figure: three.commits },
    { what: "PostgreSQL's log written a Ticket", unit: 'KB', figure: three.walKb },
    { what: 'Ignored events through one node on PostgreSQL', unit: '/s', figure: await intakeRate(postgres) },
    {
      what: 'A polling Source moves after its node is killed',
      unit: 's',
      figure: await secondsToMove(postgres, 'SIGKILL'),
    },
    { what: 'The same, after it is frozen', unit: 's', figure: await secondsToMove(postgres, 'SIGSTOP') },
  ]
}
