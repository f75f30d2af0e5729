import { existsSync } from 'node:fs'
import type { Config } from './config/schema.ts'
import type { Context } from './context.ts'
import { Fault } from './domain/problem.ts'
import type { EffectQueue } from './effects/effect.ts'
import { LocalQueue } from './effects/local-queue.ts'
import { databaseFile, openSqlite } from './store/sqlite.ts'
import type { Store } from './store/store.ts'
import type { Log } from './support/log.ts'
import type { Secrets } from './support/secrets.ts'

export const SINGLE_NODE = 'local'

/** A `worker` only runs Tickets. */
export type Role = 'full' | 'worker'

/** All in which one machine on SQLite and a fleet on PostgreSQL differ. */
export interface Deployment extends Pick<Context, 'node' | 'lead'> {
  store: Store
  effects: EffectQueue
  /** Takes up this node's place, before it runs any Ticket. Answers the way to give the place up. */
  join(context: Context, role: Role): Promise<() => Promise<void>>
  close(): Promise<void>
}

export async function openDeployment({ database, stateDir }: Config, secrets: Secrets, log: Log): Promise<Deployment> {
  if (!database) return openSingleNode(stateDir, log)
  if (existsSync(databaseFile(stateDir))) {
    throw new Fault(
      `${stateDir} holds a SQLite database, whose Tickets PostgreSQL would know nothing of`,
      'Move them across with `dsh-superagent migrate --to postgres`, or give this node another stateDir',
    )
  }
  const { openFleet } = await import('./fleet/fleet.ts')
  return openFleet(secrets.require(database.urlEnv), stateDir, log)
}

export async function openSingleNode(stateDir: string, log: Log): Promise<Deployment> {
  const store = await openSqlite(stateDir)
  const effects = new LocalQueue(store, log)
  return {
    store,
    effects,
    node: SINGLE_NODE,
    lead: (_job, signal, run) => run(signal),
    async join({ engine, node }) {
      await engine.recoverNode(node)
      return async () => {}
    },
    close: () => store.close(),
  }
}
