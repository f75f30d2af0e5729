import type { Context } from './context.ts'
import type { EffectQueue } from './effects/effect.ts'
import { LocalQueue } from './effects/local-queue.ts'
import { openSqlite } from './store/sqlite.ts'
import type { Store } from './store/store.ts'
import type { Log } from './support/log.ts'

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

export async function openSingleNode(stateDir: string, log: Log): Promise<Deployment> {
  const store = await openSqlite(stateDir)
  const effects = new LocalQueue(store, log)
  return {
    store,
    effects,
    node: 'local',
    lead: (_job, signal, run) => run(signal),
    async join({ engine, node }) {
      await engine.recoverNode(node)
      return async () => {}
    },
    close: () => store.close(),
  }
}
