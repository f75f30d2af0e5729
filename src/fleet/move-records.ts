import { hash } from 'node:crypto'
import { sql } from 'kysely'
import { Fault } from '../domain/problem.ts'
import type { EffectKind, EffectQueue } from '../effects/effect.ts'
import type { Db, Store, Transaction } from '../store/store.ts'

const ROWS_AT_ONCE = 500
/** Both databases have their own `migrations`, and the effects go to pg-boss. */
const NOT_COPIED = new Set(['migrations', 'effects'])

type Row = Record<string, unknown>

export interface MovedTable {
  table: string
  rows: number
}

/**
 * Copies every record from SQLite into an empty PostgreSQL database, and reads all of it back to compare. It is one
 * transaction, so a move that fails or differs leaves nothing behind.
 */
export function moveRecords(
  from: Store,
  to: Store,
  effects: EffectQueue,
  progress: (moved: MovedTable) => void,
): Promise<MovedTable[]> {
  return to.transact(async (transaction) => {
    const { db } = transaction
    await sql`set local idle_in_transaction_session_timeout = 0`.execute(db)
    await refuseUnlessEmpty(db)
    const moved: MovedTable[] = []
    for (const { name } of await from.db.introspection.getTables()) {
      if (NOT_COPIED.has(name)) continue
      const table = { table: name, rows: await moveTable(from.db, db, name) }
      moved.push(table)
      progress(table)
    }
    return [...moved, await moveEffects(from.db, transaction, effects)]
  })
}

async function refuseUnlessEmpty(db: Db): Promise<void> {
  if (!(await db.selectFrom('policies').select('version').limit(1).executeTakeFirst())) return
  throw new Fault(
    'The PostgreSQL database is already in use',
    'Give the URL of an empty one, on which no node has started',
  )
}

async function moveTable(from: Db, to: Db, name: string): Promise<number> {
  const table = sql.table(name)
  const { rows: key } = await sql<{
    name: string
  }>`select name from pragma_table_info(${name}) where pk > 0 order by pk`.execute(from)
  const columns = key.map((column) => column.name)
  await sql`delete from ${table}`.execute(to)

  const written = new Checksum()
  for await (const rows of pages(from, name, columns)) {
    written.add(rows)
    await sql`insert into ${table} select * from json_populate_recordset(null::${table}, ${JSON.stringify(rows)})`.execute(
      to,
    )
  }
  const read = new Checksum()
  for await (const rows of pages(to, name, columns)) read.add(rows)
  if (read.rows !== written.rows || read.sum !== written.sum) {
    throw new Fault(`The table ${name} reads back differently from PostgreSQL`, 'Use a database whose encoding is UTF8')
  }

  // New rows must be numbered after those that were copied.
  const [first = ''] = columns
  const { rows } = await sql<{
    name: string | null
  }>`select pg_get_serial_sequence(${`"${name}"`}, ${first}) as name`.execute(to)
  if (rows[0]?.name) await sql`select setval(${rows[0].name}, max(${sql.ref(first)})) from ${table}`.execute(to)
  return read.rows
}

async function* pages(db: Db, name: string, columns: string[]): AsyncGenerator<Row[]> {
  const key = sql.join(columns.map((column) => sql.ref(column)))
  for (let last: Row | undefined; ;) {
    const after = last ? sql`where (${key}) > (${sql.join(columns.map((column) => last?.[column]))})` : sql``
    const { rows } =
      await sql<Row>`select * from ${sql.table(name)} ${after} order by ${key} limit ${ROWS_AT_ONCE}`.execute(db)
    if (rows.length === 0) return
    yield rows
    last = rows.at(-1)
  }
}

/** The two databases sort text differently, so the order of the rows must not matter. */
class Checksum {
  rows = 0
  sum = 0n

  add(rows: Row[]): void {
    this.rows += rows.length
    for (const row of rows) this.sum += BigInt(`0x${hash('sha256', JSON.stringify(row))}`)
  }
}

async function moveEffects(from: Db, transaction: Transaction, effects: EffectQueue): Promise<MovedTable> {
  const rows = await from.selectFrom('effects').selectAll().orderBy('id').execute()
  for (const { kind, key, runAt, urgent } of rows) {
    await effects.enqueue(transaction, { kind: kind as EffectKind, key, runAt, urgent: urgent === 1 })
  }
  return { table: 'effects', rows: rows.length }
}
