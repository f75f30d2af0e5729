import { sql } from 'kysely'
import type { TicketId } from '../../domain/ids.ts'
import type { Usage } from '../../domain/usage.ts'
import type { Db } from '../store.ts'

export async function addUsage(db: Db, owner: TicketId | 'evals', day: number, usage: Usage): Promise<void> {
  await db
    .insertInto('usage')
    .values({ owner, day, input: usage.input, cached: usage.cached, output: usage.output })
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

export const usageTotals = (db: Db) =>
  db.selectFrom('usage').select([sum('input').as('input'), sum('cached').as('cached'), sum('output').as('output')])

export function usageOf(db: Db, ticketId: TicketId): Promise<Usage> {
  return usageTotals(db).where('owner', '=', ticketId).executeTakeFirstOrThrow()
}

export function usageOn(db: Db, day: number): Promise<Usage> {
  return usageTotals(db).where('day', '=', day).executeTakeFirstOrThrow()
}
