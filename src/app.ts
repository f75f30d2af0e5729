import { randomInt } from 'node:crypto'
import { ConfigFile } from './config/config-file.ts'
import type { Context } from './context.ts'
import { openSingleNode } from './deployment.ts'
import type { ThreadId, TicketId } from './domain/ids.ts'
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

const PARALLEL_WRITES = 16
/** No vowels, and no letter that looks like a digit: ids are read aloud and typed. */
const ID_ALPHABET = '23456789bcdfghjkmnpqrstvwxz'

export interface ServiceOptions {
  /** The configuration file, which need not exist. */
  configFile: string
  /** Where secrets are looked up before `.env`. */
  env?: NodeJS.ProcessEnv
  logLevel?: string
  /** In place of `server.port`; 0 takes a free one. */
  port?: number
}

export interface Service {
  url: string
  token: string
  context: Context
  sources: Sources
  /** Running turns are cut off, and go on after the next start. */
  stop(): Promise<void>
}

/** Wires the parts together and starts them. They stop in the opposite order, also when a later one fails to start. */
export async function startService(options: ServiceOptions): Promise<Service> {
  await using parts = new AsyncDisposableStack()
  parts.defer(useProxy(options.env))
  const configFile = await ConfigFile.open(options.configFile, { env: options.env, check: checkSourceOptions })
  const config = () => configFile.config
  const { secrets } = configFile
  const log = createLog(secrets, options.logLevel)

  const { database, stateDir } = config()
  const deployment = database
    ? await (await import('./fleet/fleet.ts')).openFleet(secrets.require(database.urlEnv), stateDir, log)
    : await openSingleNode(stateDir, log)
  parts.defer(() => deployment.close())
  const { store, effects, node, lead } = deployment
  const engine = createEngine(store, {
    effects,
    now: () => Date.now(),
    randomText: (length) => Array.from({ length }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join(''),
    limits: () => config().limits,
    listens: (situation) => sources.listens(situation),
  })
  const problems = new ProblemBoard(store, engine, secrets, log)
  await problems.refresh()
  parts.defer(() => problems.refresh())
  const context: Context = {
    config,
    configFile,
    secrets,
    log,
    store,
    engine,
    problems,
    node,
    lead,
  }

  const sources: Sources = new Sources(context)
  const lists = new PolicyLists(context, sources)
  sources.listsReady = (name) => lists.ready(name)
  await sources.configure()
  await lists.apply()

  const executor = new Executor(context, sources)
  const orchestrator = createOrchestrator(context, (repository, path) => executor.readFile(repository, path))
  parts.defer(() => effects.stop())
  await effects.start({
    evaluate: {
      parallel: () => config().orchestrator.maxParallel,
      run: (key, signal) => orchestrator.evaluate(key as ThreadId, signal),
    },
    write: {
      parallel: () => PARALLEL_WRITES,
      run: (key, signal) => sendWrites(context, sources, key as ThreadId, signal),
    },
    wake: { parallel: () => 2, run: (key) => engine.wakeTicket(key as TicketId) },
  })

  const server = await startServer(context, { sources, lists, executor }, options.port)
  parts.defer(() => server.close())
  parts.defer(await deployment.join(context, 'full'))
  parts.defer(() => executor.stop())
  await executor.start()

  const background = (job: string, run: (signal: AbortSignal) => Promise<void>) => {
    const stopping = new AbortController()
    const running = context.lead(job, stopping.signal, run)
    parts.defer(() => (stopping.abort(), running))
  }
  background('list sync', (signal) => lists.keepSynced(signal))
  background('notify', (signal) => keepOperatorTold(context, sources, signal))
  background('waiting notices', (signal) => keepRequestersTold(context, signal))
  background('retention', (signal) => keepRemovingOld(context, signal))
  parts.defer(() => sources.stop())
  sources.start()

  configFile.onChange(async () => {
    await sources.configure()
    await lists.apply()
    sources.start()
    for (const [name] of sources.all()) lists.ready(name).catch(() => {})
  })
  problems.clear('configuration')
  parts.defer(
    configFile.watch((error) => {
      if (error === undefined) problems.clear('configuration')
      else
        problems.raiseError(
          'configuration',
          'The last good configuration stays in force',
          error,
          `Correct ${config().file}`,
        )
    }),
  )

  const running = parts.move()
  return { url: server.url, token: server.token, context, sources, stop: () => running.disposeAsync() }
}
