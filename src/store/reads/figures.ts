import { type Compilable, type Expression, sql } from 'kysely'
import { type Stage, STAGES } from '../../domain/ticket.ts'
import type { Write } from '../../domain/write.ts'
import { writeOf } from '../queries/writes.ts'
import type { Db } from '../store.ts'

/** No figure looks at more rows than this, so none costs more as history grows. */
const MOST_ROWS = 1000
const MOST_ROWS_PER_SPAN = 200

async function countOf(db: Db, rows: { limit(count: number): Expression<unknown> & Compilable }): Promise<number> {
  const counted = await sql<{
    count: number
  }>`select count(*) as count from ${rows.limit(MOST_ROWS)} as capped`.execute(db)
  return counted.rows[0]?.count ?? 0
}

export async function countStages(db: Db): Promise<Record<Stage, number>> {
  const at = (stage: Stage) => countOf(db, db.selectFrom('tickets').select('seq').where('stage', '=', stage))
  return Object.fromEntries(await Promise.all(STAGES.map(async (stage) => [stage, await at(stage)])))
}

export const countQueued = (db: Db) => countOf(db, db.selectFrom('queued').select('id'))

export const countRunningEvals = (db: Db) =>
  countOf(db, db.selectFrom('evals').select('threadId').where('endedAt', 'is', null))

export const countUnsent = (db: Db) =>
  countOf(db, db.selectFrom('writes').select('state').where('state', 'in', ['pending', 'sending']))

const ARRIVED_AT = { triggers: 'receivedAt', tickets: 'createdAt' } as const

/**
 * How many rows arrived in each span. A busy span is not counted but measured between its first and last `seq`,
 * which takes in the numbers that duplicates used up.
 */
export async function countArrivals(
  db: Db,
  table: keyof typeof ARRIVED_AT,
  starts: number[],
  length: number,
): Promise<number[]> {
  const at = sql.ref(ARRIVED_AT[table])
  const within = sql`select seq from ${sql.table(table)} where ${at} >= spans.start and ${at} < spans.start + ${length}`
  const { rows } = await sql<{ counted: number; measured: number | null }>`
    with spans (start) as (values ${sql.join(starts.map((start) => sql`(cast(${start} as bigint))`))})
    select
      (select count(*) from (${within} limit ${sql.lit(MOST_ROWS_PER_SPAN)}) as capped) as counted,
      (${within} order by ${at} desc, seq desc limit 1) - (${within} order by ${at}, seq limit 1) + 1 as measured
    from spans order by start`.execute(db)
  return rows.map(({ counted, measured }) =>
    counted < MOST_ROWS_PER_SPAN ? counted : Math.max(counted, measured ?? 0),
  )
}

/** When each of the latest Tickets to end since then was last changed, which as a rule is its end. */
export async function latestEndings(db: Db, since: number): Promise<number[]> {
  const query = db
    .selectFrom('tickets')
    .select('updatedAt')
    .where('state', '=', 'ended')
    .where('updatedAt', '>=', since)
  return (await query.orderBy('updatedAt', 'desc').limit(MOST_ROWS).execute()).map((row) => row.updatedAt)
}

/** Newest first. */
export async function failedWritesSince(db: Db, since: number, limit: number): Promise<Write[]> {
  const query = db.selectFrom('writes').select('body').where('state', '=', 'failed').where('createdAt', '>=', since)
  return (await query.orderBy('createdAt', 'desc').limit(limit).execute()).map(writeOf)
}
