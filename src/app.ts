import { ConfigFile } from './config/config-file.ts'
import type { Context } from './context.ts'
import { type Deployment, openDeployment, type Role } from './deployment.ts'
import type { ThreadId, TicketId } from './domain/ids.ts'
import { Fault, nodeProblemKey } from './domain/problem.ts'
import { createEngine } from './engine/engine.ts'
import { ProblemBoard } from './engine/problem-board.ts'
import { Executor } from './executor/executor.ts'
import { keepOperatorTold } from './operation/notify.ts'
import { keepRemovingOld } from './operation/retention.ts'
import { keepRequestersTold } from './operation/waiting.ts'
import { createOrchestrator } from './orchestrator/orchestrator.ts'
import { startServer } from './server/server.ts'
import { checkSourceOptions } from './sources/host/kinds.ts'
import { PolicyLists } from './sources/host/policy-lists.ts'
import { sendWrites } from './sources/host/send-writes.ts'
import { Sources } from './sources/host/sources.ts'
import { createLog } from './support/log.ts'
import { useProxy } from './support/proxy.ts'
import { randomText } from './support/random-text.ts'

const PARALLEL_WRITES = 16
const PARALLEL_WAKES = 2

export interface NodeOptions {
  /** The configuration file, which need not exist. */
  configFile: string
  /** Where secrets are looked up before `.env`. */
  env?: NodeJS.ProcessEnv
  logLevel?: string
}

export interface RunningNode {
  context: Context
  sources: Sources
  /** Running turns are cut off, and go on after the next start or on another node. */
  stop(): Promise<void>
}

export interface Service extends RunningNode {
  url: string
  token: string
}

/** Parts stop in the opposite order to that in which they started, also when a later one fails to start. */
type Parts = AsyncDisposableStack

/** Starts everything. `port` stands in for `server.port`; 0 takes a free one. */
export async function startService(options: NodeOptions & { port?: number }): Promise<Service> {
  await using parts = new AsyncDisposableStack()
  const core = await openCore(parts, options, 'full')
  const { context, sources, executor } = core
  const lists = new PolicyLists(context, sources)
  sources.listsReady = (name) => lists.ready(name)
  await lists.apply()

  await runEffects(parts, core)
  const server = await startServer(context, { sources, lists, executor }, options.port)
  parts.defer(() => server.close())
  await runTickets(parts, core, 'full')
  runJobs(parts, context, {
    'list sync': (signal) => lists.keepSynced(signal),
    notify: (signal) => keepOperatorTold(context, sources, signal),
    'waiting notices': (signal) => keepRequestersTold(context, signal),
    retention: (signal) => keepRemovingOld(context, signal),
  })
  parts.defer(() => sources.stop())
  sources.start()

  followConfiguration(parts, context, async () => {
    await sources.configure()
    await lists.apply()
    sources.start()
    for (const [name] of sources.all()) lists.ready(name).catch(() => {})
  })
  const running = parts.move()
  return { url: server.url, token: server.token, context, sources, stop: () => running.disposeAsync() }
}

/** Starts a node that only runs Tickets. It uses its Sources for their repositories and tools, and listens to none. */
export async function startWorkerNode(options: NodeOptions): Promise<RunningNode> {
  await using parts = new AsyncDisposableStack()
  const core = await openCore(parts, options, 'worker')
  const { context, sources } = core
  await runTickets(parts, core, 'worker')
  followConfiguration(parts, context, () => sources.configure())
  const running = parts.move()
  return { context, sources, stop: () => running.disposeAsync() }
}

interface Core {
  context: Context
  deployment: Deployment
  sources: Sources
  executor: Executor
}

async function openCore(parts: Parts, options: NodeOptions, role: Role): Promise<Core> {
  parts.defer(useProxy(options.env))
  const configFile = await ConfigFile.open(options.configFile, { env: options.env, check: checkSourceOptions })
  const config = () => configFile.config
  if (role === 'worker' && !config().database) {
    throw new Fault('A worker node needs a database to share', `Set database.urlEnv in ${config().file}`)
  }
  const { secrets } = configFile
  const log = createLog(secrets, options.logLevel)

  const deployment = await openDeployment(config(), secrets, log)
  parts.defer(() => deployment.close())
  const { store, effects, node, lead } = deployment
  const engine = createEngine(store, {
    effects,
    now: () => Date.now(),
    randomText,
    limits: () => config().limits,
    listens: (situation) => sources.listens(situation),
  })
  const problems = new ProblemBoard(store, engine, secrets, log)
  await problems.refresh()
  parts.defer(() => problems.saved())

  const context: Context = { config, configFile, secrets, log, store, engine, problems, node, lead }
  const sources: Sources = new Sources(context)
  await sources.configure()
  return { context, deployment, sources, executor: new Executor(context, sources) }
}

async function runEffects(parts: Parts, { context, deployment: { effects }, sources, executor }: Core): Promise<void> {
  const orchestrator = createOrchestrator(context, (repository, path) => executor.readFile(repository, path))
  parts.defer(() => effects.stop())
  await effects.start({
    evaluate: {
      parallel: () => context.config().orchestrator.maxParallel,
      run: (key, signal) => orchestrator.evaluate(key as ThreadId, signal),
    },
    write: {
      parallel: () => PARALLEL_WRITES,
      run: (key, signal) => sendWrites(context, sources, key as ThreadId, signal),
    },
    wake: { parallel: () => PARALLEL_WAKES, run: (key) => context.engine.wakeTicket(key as TicketId) },
  })
}

async function runTickets(parts: Parts, { context, deployment, executor }: Core, role: Role): Promise<void> {
  parts.defer(await deployment.join(context, role))
  parts.defer(() => executor.stop())
  await executor.start()
}

/** Each runs on one node at a time. */
function runJobs(parts: Parts, { lead }: Context, jobs: Record<string, (signal: AbortSignal) => Promise<void>>): void {
  const stopping = new AbortController()
  const running = Object.entries(jobs).map(([job, run]) => lead(job, stopping.signal, run))
  parts.defer(async () => {
    stopping.abort()
    await Promise.all(running)
  })
}

function followConfiguration(
  parts: Parts,
  { configFile, problems, node }: Context,
  changed: () => Promise<void>,
): void {
  const key = nodeProblemKey(node, 'configuration')
  const reloaded = (error?: unknown) => {
    if (error === undefined) return problems.clear(key)
    problems.raiseError(key, 'The last good configuration stays in force', error, `Correct ${configFile.config.file}`)
  }
  reloaded()
  configFile.onChange(changed)
  parts.defer(configFile.watch(reloaded))
}
