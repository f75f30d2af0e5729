import { sql } from 'kysely'
import type { TicketId } from '../../domain/ids.ts'
import type { Outcome } from '../../domain/ticket.ts'
import { dayOf } from '../../domain/usage.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

/** Times to a first reply are counted in steps, so many to a doubling. None is a tenth away from its step. */
const STEPS_PER_DOUBLING = 4

const add = compiledOnce((db, row: Tables['tallies']) =>
  db
    .insertInto('tallies')
    .values(row)
    .onConflict((conflict) =>
      conflict.columns(['day', 'name', 'ms']).doUpdateSet({ count: sql`tallies.count + excluded.count` }),
    ),
)

/** A Ticket counts toward the day on which it was accepted. */
export async function tally(db: Db, acceptedAt: number, name: 'accepted' | Outcome, count: 1 | -1): Promise<void> {
  await add(db, { day: dayOf(acceptedAt), name, ms: 0, count })
}

const selectUnanswered = compiledOnce((db, { id }: { id: TicketId }) =>
  db
    .selectFrom('tickets')
    .innerJoin('triggers', 'triggers.id', 'triggerId')
    .select(['createdAt', 'receivedAt'])
    .where('tickets.id', '=', id)
    .where((eb) =>
      eb.not(eb.exists(db.selectFrom('writes').select('seq').where('ticketId', '=', id).where('type', '=', 'message'))),
    ),
)

/** To be called before a message is stored. Only a Ticket's first one counts. */
export async function tallyReply(db: Db, id: TicketId, at: number): Promise<void> {
  const [ticket] = await selectUnanswered(db, { id })
  if (!ticket) return
  const step = Math.round(Math.log2(Math.max(at - ticket.receivedAt, 1)) * STEPS_PER_DOUBLING)
  const ms = Math.round(2 ** (step / STEPS_PER_DOUBLING))
  await add(db, { day: dayOf(ticket.createdAt), name: 'replied', ms, count: 1 })
}

/** The sums over the days from this one on, the quickest replies first. */
export function talliesSince(db: Db, day: number): Promise<Omit<Tables['tallies'], 'day'>[]> {
  return db
    .selectFrom('tallies')
    .select(['name', 'ms', sql<number>`sum(count)`.as('count')])
    .where('day', '>=', day)
    .groupBy(['ms', 'name'])
    .orderBy('ms')
    .execute()
}
