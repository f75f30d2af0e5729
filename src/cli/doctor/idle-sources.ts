import { mkdtempDisposable } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { findService } from '../../api/service-file.ts'
import type { ConfigFile } from '../../config/config-file.ts'
import { openSingleNode } from '../../deployment.ts'
import { Fault } from '../../domain/problem.ts'
import { createEngine } from '../../engine/engine.ts'
import { ProblemBoard } from '../../engine/problem-board.ts'
import type { Source } from '../../sources/contract.ts'
import { problemKey } from '../../sources/host/source-host.ts'
import { Sources } from '../../sources/host/sources.ts'
import { listProblems } from '../../store/queries/problems.ts'
import { kyselyOn } from '../../store/sqlite-dialect.ts'
import { databaseFile } from '../../store/sqlite.ts'
import { createLog } from '../../support/log.ts'

export interface IdleSources extends AsyncDisposable {
  /** Throws why the instance could not be created. */
  require(name: string): Source
}

/** The configured Sources, created as the service would but never run. Whatever they record is thrown away. */
export async function idleSources(configFile: ConfigFile): Promise<IdleSources> {
  await using parts = new AsyncDisposableStack()
  const { config, secrets } = configFile
  const log = createLog(secrets, 'silent')
  const scratch = parts.use(await mkdtempDisposable(join(tmpdir(), 'superagent-doctor-')))
  const { store, effects, node, lead } = parts.adopt(await openSingleNode(scratch.path, log), (each) => each.close())
  const ports = { effects, now: Date.now, randomText: () => '', limits: () => config.limits, listens: () => true }
  const engine = createEngine(store, ports)
  const problems = new ProblemBoard(store, engine, secrets, log)
  parts.defer(() => problems.refresh())

  // A running service's read positions tell a Source what it has heard so far.
  const running = !config.database && findService(config.stateDir)
  const records =
    running && parts.adopt(new Database(databaseFile(config.stateDir), { readonly: true }), (each) => void each.close())
  const reading = { ...store, db: records ? kyselyOn(records) : store.db }
  const sources = new Sources({
    config: () => config,
    configFile,
    secrets,
    log,
    store: reading,
    engine,
    problems,
    node,
    lead,
  })
  await sources.configure()
  await problems.refresh()
  const raised = await listProblems(store.db)

  const kept = parts.move()
  return {
    require(name) {
      const problem = raised.find(({ key }) => key === problemKey(name, 'create'))
      if (problem) throw new Fault(problem.message, problem.fix)
      return sources.require(name)
    },
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  }
}
