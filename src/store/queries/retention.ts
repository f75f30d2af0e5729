import type { Decision } from '../../domain/decision.ts'
import type { TicketId } from '../../domain/ids.ts'
import type { Trigger } from '../../domain/trigger.ts'
import type { Write } from '../../domain/write.ts'
import { beyond } from '../reads/paging.ts'
import type { Db } from '../store.ts'
import { inputOf } from './inputs.ts'
import { triggerOf } from './triggers.ts'
import { writeOf } from './writes.ts'

/** The rows from before a time that lie past a position, oldest first. */
export interface Range {
  before: number
  after: number[] | undefined
  limit: number
}

export interface Placed<Record> {
  position: number[]
  record: Record
}

export async function oldTriggers(db: Db, { before, after = [0, 0], limit }: Range): Promise<Placed<Trigger>[]> {
  const rows = await db
    .selectFrom('triggers')
    .select(['receivedAt', 'seq', 'body'])
    .where('receivedAt', '<', before)
    .where(beyond(['receivedAt', 'seq'], '>', after))
    .orderBy('receivedAt')
    .orderBy('seq')
    .limit(limit)
    .execute()
  return rows.map((row) => ({ position: [row.receivedAt, row.seq], record: triggerOf(row) }))
}

export async function oldWrites(
  db: Db,
  state: Write['state'],
  { before, after = [0, 0], limit }: Range,
): Promise<Placed<Write>[]> {
  const rows = await db
    .selectFrom('writes')
    .select(['createdAt', 'seq', 'body'])
    .where('state', '=', state)
    .where('createdAt', '<', before)
    .where(beyond(['createdAt', 'seq'], '>', after))
    .orderBy('createdAt')
    .orderBy('seq')
    .limit(limit)
    .execute()
  return rows.map((row) => ({ position: [row.createdAt, row.seq], record: writeOf(row) }))
}

const endedTickets = (db: Db, before: number) =>
  db
    .selectFrom('tickets')
    .select(['updatedAt', 'seq'])
    .where('tickets.state', '=', 'ended')
    .where('updatedAt', '<', before)
    .orderBy('updatedAt')
    .orderBy('seq')

/** A Ticket that resumes gets a later `updatedAt`, and so comes past the position again. */
export async function oldTickets(db: Db, { before, after = [0, 0], limit }: Range): Promise<Placed<TicketId>[]> {
  const query = endedTickets(db, before).where(beyond(['updatedAt', 'seq'], '>', after))
  const rows = await query.select('id').limit(limit).execute()
  return rows.map((row) => ({ position: [row.updatedAt, row.seq], record: row.id }))
}

export async function inputsOfOldTickets(db: Db, { before, after = [0, 0, 0], limit }: Range) {
  const rows = await endedTickets(db, before)
    .innerJoin('inputs', 'ticketId', 'tickets.id')
    .selectAll('inputs')
    .where(beyond(['updatedAt', 'seq'], '>=', after.slice(0, 2)))
    .where(beyond(['updatedAt', 'seq', 'inputs.id'], '>', after))
    .orderBy('inputs.id')
    .limit(limit)
    .execute()
  return rows.map((row) => ({ position: [row.updatedAt, row.seq, row.id], record: inputOf(row) }))
}

export async function rewriteTrigger(db: Db, { seq, ...trigger }: Trigger): Promise<void> {
  await db
    .updateTable('triggers')
    .set({ body: JSON.stringify(trigger) })
    .where('seq', '=', seq)
    .execute()
}

export async function rewriteDecision(db: Db, decision: Decision): Promise<void> {
  await db
    .updateTable('decisions')
    .set({ body: JSON.stringify(decision) })
    .where('id', '=', decision.id)
    .execute()
}

export async function deleteWrite(db: Db, { id }: Write): Promise<void> {
  await db.deleteFrom('writes').where('id', '=', id).execute()
}

/** Its transcript and diff, its Assignments and Attentions that are over, and its history before that entry. */
export async function deleteRecordsOf(db: Db, ticketId: TicketId, historyBefore: number): Promise<void> {
  await db.deleteFrom('transcripts').where('ticketId', '=', ticketId).execute()
  await db.deleteFrom('diffs').where('ticketId', '=', ticketId).execute()
  await db.deleteFrom('history').where('ticketId', '=', ticketId).where('id', '<', historyBefore).execute()
  await db.deleteFrom('assignments').where('ticketId', '=', ticketId).where('endedAt', 'is not', null).execute()
  await db.deleteFrom('attentions').where('ticketId', '=', ticketId).where('clearedAt', 'is not', null).execute()
}

/** Answers how many went. */
export async function deleteOldFiltered(db: Db, before: number, limit: number): Promise<number> {
  const old = db.selectFrom('filtered').select('id').where('at', '<', before).limit(limit)
  return Number((await db.deleteFrom('filtered').where('id', 'in', old).executeTakeFirstOrThrow()).numDeletedRows)
}
