import type { ConfigFile } from './config/config-file.ts'
import type { Config } from './config/schema.ts'
import type { Engine } from './engine/engine.ts'
import type { ProblemBoard } from './engine/problem-board.ts'
import type { Store } from './store/store.ts'
import type { Log } from './support/log.ts'
import type { Secrets } from './support/secrets.ts'

/** What `app.ts` hands to every part of the service. */
export interface Context {
  /** The last good configuration. It reloads, so ask each time. */
  readonly config: () => Config
  readonly configFile: ConfigFile
  readonly secrets: Secrets
  readonly log: Log
  readonly store: Store
  readonly engine: Engine
  readonly problems: ProblemBoard
  /** This process among those that share the database. */
  readonly node: string
  /** Runs a job on one node at a time, for as long as `signal` lasts. The job's own signal aborts when it must give way. */
  readonly lead: (job: string, signal: AbortSignal, run: (signal: AbortSignal) => Promise<void>) => Promise<void>
}
