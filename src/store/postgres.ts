import { Kysely, PostgresDialect } from 'kysely'
import pg from 'pg'
import { backoff, pause } from '../support/backoff.ts'
import { ChangeListeners, OpenTransaction } from './changes.ts'
import { migrate } from './migrate.ts'
import type { Db, Store, Transaction } from './store.ts'

/** Serialization failure, deadlock, and a unique key that a concurrent command took first. */
const CONFLICTS = new Set(['40001', '40P01', '23505'])
const MAX_ATTEMPTS = 30

/** Commands are written as if they ran alone, so each is SERIALIZABLE and is run again after a conflict. */
export async function openPostgres(url: string): Promise<Store> {
  const types = new pg.TypeOverrides()
  types.setTypeParser(pg.types.builtins.INT8, Number)
  types.setTypeParser(pg.types.builtins.NUMERIC, Number)
  const pool = new pg.Pool({ connectionString: url, types })
  const db: Db = new Kysely({ dialect: new PostgresDialect({ pool }) })
  const listeners = new ChangeListeners()

  async function transact<Result>(body: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        const { transaction, result } = await db
          .transaction()
          .setIsolationLevel('serializable')
          .execute(async (inside) => {
            const open = new OpenTransaction(inside)
            return { transaction: open, result: await body(open) }
          })
        transaction.committed(listeners)
        return result
      } catch (error) {
        if (!(error instanceof pg.DatabaseError && CONFLICTS.has(error.code ?? '')) || attempt === MAX_ATTEMPTS)
          throw error
        await pause(Math.random() * backoff(attempt, 4, 250))
      }
    }
  }

  const store: Store = { dialect: 'postgres', db, transact, onChange: listeners.add, close: () => db.destroy() }
  await migrate(store)
  return store
}
