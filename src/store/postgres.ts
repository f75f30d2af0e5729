import { Kysely, PostgresDialect, PostgresDriver, sql } from 'kysely'
import pg from 'pg'
import { Fault, messageOf } from '../domain/problem.ts'
import { backoff, pause } from '../support/backoff.ts'
import { ChangeListeners, OpenTransaction } from './changes.ts'
import { migrate } from './migrate.ts'
import { type Change, DatabaseOutage, type Db, type Store, type Transaction } from './store.ts'

/** Serialization failure, deadlock, and a unique key that a concurrent command took first. */
const CONFLICTS = new Set(['40001', '40P01', '23505'])
const MAX_ATTEMPTS = 50

/** After this long without a word from a node, the server ends its session, which frees whatever it had locked. */
export const SILENCE_LIMIT_MS = 8000

export interface PostgresStore extends Store {
  /** Passes on what another node changed. */
  announce(changes: Change[]): void
}

/** Commands are written as if they ran alone, so each is SERIALIZABLE and is run again after a conflict. */
export async function openPostgres(url: string): Promise<PostgresStore> {
  const db: Db = new Kysely({ dialect: dialectFor(url) })
  const listeners = new ChangeListeners()
  const serializable = db.transaction().setIsolationLevel('serializable')

  async function transact<Result>(body: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      try {
        const { transaction, result } = await serializable.execute(async (inside) => {
          const open = new OpenTransaction(inside)
          return { transaction: open, result: await body(open) }
        })
        transaction.committed(listeners)
        return result
      } catch (error) {
        const conflict = error instanceof pg.DatabaseError && CONFLICTS.has(error.code ?? '')
        if (!conflict || attempt === MAX_ATTEMPTS) throw isOutage(error) ? unreachable(error) : error
        await pause(Math.random() * backoff(attempt, 4, 250))
      }
    }
  }

  try {
    // Nodes that start together take turns. Each statement then sees what the one before it made.
    await db.transaction().execute(async (inside) => {
      await sql`select pg_advisory_xact_lock(hashtextextended('dsh-superagent migrations', 0))`.execute(inside)
      await migrate(inside, 'postgres')
    })
  } catch (error) {
    await db.destroy()
    throw error instanceof Fault ? error : unreachable(error)
  }
  return {
    dialect: 'postgres',
    db,
    transact,
    onChange: listeners.add,
    announce: (changes) => listeners.announce(changes),
    close: () => db.destroy(),
  }
}

/** So that a read, too, names its cause while the server is away. */
class ExplainingDriver extends PostgresDriver {
  override acquireConnection(): ReturnType<PostgresDriver['acquireConnection']> {
    return super.acquireConnection().catch((error) => Promise.reject(unreachable(error)))
  }
}

function dialectFor(url: string): PostgresDialect {
  const config = { pool: createPool(url) }
  return Object.assign(new PostgresDialect(config), { createDriver: () => new ExplainingDriver(config) })
}

function createPool(url: string): pg.Pool {
  const types = new pg.TypeOverrides()
  types.setTypeParser(pg.types.builtins.INT8, Number)
  types.setTypeParser(pg.types.builtins.NUMERIC, Number)
  const pool = new pg.Pool({
    connectionString: url,
    types,
    keepAlive: true,
    connectionTimeoutMillis: 30_000,
    idle_in_transaction_session_timeout: SILENCE_LIMIT_MS,
  })
  // A lost connection fails the query that next uses it. Unheard, the event would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  return pool
}

/** The connection, the server's resources or an operator, as against a mistake in a statement. */
function isOutage(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(08|25P03|53|57)/.test(error.code ?? '')
  return (
    error instanceof Error &&
    ('syscall' in error || /connection|timeout/i.test(error.message)) &&
    error.constructor === Error
  )
}

function unreachable(error: unknown): Fault {
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error)
  return new DatabaseOutage(
    `PostgreSQL cannot be used: ${cause}`,
    'Check the server, and the URL that database.urlEnv names',
    {
      cause: error,
    },
  )
}
