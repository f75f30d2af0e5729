import { sql } from 'kysely'
import type { TicketId } from '../../domain/ids.ts'
import type { Usage } from '../../domain/usage.ts'
import type { Db } from '../store.ts'

/** A day's total is kept in a few rows, so that reading it is cheap and concurrent workers seldom write the same one. */
const TOTALS = Array.from({ length: 8 }, (_, part) => `total ${part}`)

export async function addUsage(db: Db, spender: TicketId | 'evals', day: number, usage: Usage): Promise<void> {
  const total = `total ${spender.charCodeAt(spender.length - 1) % TOTALS.length}`
  await db
    .insertInto('usage')
    .values(
      [spender, total].map((owner) => ({ owner, day, input: usage.input, cached: usage.cached, output: usage.output })),
    )
    .onConflict((conflict) =>
      conflict.columns(['owner', 'day']).doUpdateSet({
        input: sql`usage.input + excluded.input`,
        cached: sql`usage.cached + excluded.cached`,
        output: sql`usage.output + excluded.output`,
      }),
    )
    .execute()
}

const sum = (column: keyof Usage) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`

const usageTotals = (db: Db) =>
  db.selectFrom('usage').select([sum('input').as('input'), sum('cached').as('cached'), sum('output').as('output')])

export function usageOf(db: Db, ticketId: TicketId): Promise<Usage> {
  return usageTotals(db).where('owner', '=', ticketId).executeTakeFirstOrThrow()
}

export function usageOn(db: Db, day: number): Promise<Usage> {
  return usageTotals(db).where('owner', 'in', TOTALS).where('day', '=', day).executeTakeFirstOrThrow()
}

export function usageSince(db: Db, day: number): Promise<Usage> {
  return usageTotals(db).where('owner', 'in', TOTALS).where('day', '>=', day).executeTakeFirstOrThrow()
}
