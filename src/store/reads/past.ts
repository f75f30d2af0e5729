import type { Decision } from '../../domain/decision.ts'
import type { Happening } from '../../domain/history.ts'
import type { ThreadId, TicketId } from '../../domain/ids.ts'
import type { Ticket } from '../../domain/ticket.ts'
import type { Trigger } from '../../domain/trigger.ts'
import type { Write } from '../../domain/write.ts'
import { decisionOf } from '../queries/decisions.ts'
import { historyEntryOf } from '../queries/history.ts'
import type { Queued } from '../queries/queued.ts'
import { ticketOf } from '../queries/tickets.ts'
import { triggerOf } from '../queries/triggers.ts'
import { writeOf } from '../queries/writes.ts'
import type { Db } from '../store.ts'

// Reads of the store as it stood at some moment. Each answers its latest rows, the newest first.

/** The moment before which everything stored has happened, whatever the clock says. */
export const NOW = Number.MAX_SAFE_INTEGER

export async function chatBefore(db: Db, chat: string, seq: number, limit: number): Promise<Trigger[]> {
  const rows = db.selectFrom('triggers').select(['seq', 'body']).where('chat', '=', chat).where('seq', '<', seq)
  return (await rows.orderBy('seq', 'desc').limit(limit).execute()).map(triggerOf)
}

export async function chatTicketsBefore(db: Db, chat: string, time: number, limit: number): Promise<Ticket[]> {
  const rows = db.selectFrom('subscriptions').innerJoin('tickets', 'tickets.id', 'ticketId').select(['body', 'mandate'])
  const latest = rows.where('chat', '=', chat).where('since', '<', time).orderBy('since', 'desc').limit(limit)
  return (await latest.execute()).map(ticketOf)
}

export async function writesBefore(db: Db, threadId: ThreadId, time: number, limit: number): Promise<Write[]> {
  const rows = db.selectFrom('writes').select('body').where('threadId', '=', threadId).where('createdAt', '<', time)
  return (await rows.orderBy('seq', 'desc').limit(limit).execute()).map(writeOf)
}

export async function decisionsBefore(db: Db, threadId: ThreadId, time: number, limit: number): Promise<Decision[]> {
  const rows = db.selectFrom('decisions').select('body').where('threadId', '=', threadId).where('at', '<', time)
  return (await rows.orderBy('seq', 'desc').limit(limit).execute()).map(decisionOf)
}

export async function happeningsBefore(db: Db, id: TicketId, time: number, limit: number): Promise<Happening[]> {
  const rows = db.selectFrom('history').selectAll().where('ticketId', '=', id).where('at', '<', time)
  return (await rows.orderBy('id', 'desc').limit(limit).execute()).map((row) => historyEntryOf(row).happening)
}

export async function latestDecisions(db: Db, limit: number): Promise<Decision[]> {
  return (await db.selectFrom('decisions').select('body').orderBy('seq', 'desc').limit(limit).execute()).map(decisionOf)
}

export async function ticketsAt(db: Db, seqs: number[]): Promise<Ticket[]> {
  if (seqs.length === 0) return []
  const rows = db.selectFrom('tickets').select(['body', 'mandate']).where('seq', 'in', seqs)
  return (await rows.orderBy('seq', 'desc').execute()).map(ticketOf)
}

export function queuedEntries(db: Db, { id, threadIds }: Trigger): Promise<Queued[]> {
  return db.selectFrom('queued').selectAll().where('threadId', '=', threadIds[0]).where('triggerId', '=', id).execute()
}
