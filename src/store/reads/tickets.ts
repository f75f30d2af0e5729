import type { TicketId } from '../../domain/ids.ts'
import type { Assignment, Attention, Outcome, Report, Stage, Ticket } from '../../domain/ticket.ts'
import { assignmentOf } from '../queries/assignments.ts'
import { latestHistory } from '../queries/history.ts'
import { searchTickets } from '../queries/search.ts'
import { ticketOf } from '../queries/tickets.ts'
import type { Db } from '../store.ts'
import { beyond, mapPage, type Page, pageOf, type Paging, seqIn, timeAndSeqIn } from './paging.ts'

export interface TicketFilter {
  state?: Ticket['state']
  stage?: Stage
  outcome?: Outcome
}

export function passes(ticket: Ticket, filter: TicketFilter): boolean {
  return (['state', 'stage', 'outcome'] as const).every((key) => !filter[key] || ticket[key] === filter[key])
}

/** The last changed first. */
export async function listTickets(db: Db, filter: TicketFilter, { limit, cursor }: Paging): Promise<Page<Ticket>> {
  const { state, stage, outcome } = filter
  // Only an open Ticket has a stage, and only an ended one an outcome.
  if ((stage && (outcome || state === 'ended')) || (outcome && state === 'open')) return { items: [], next: null }
  const query = db
    .selectFrom('tickets')
    .select(['seq', 'updatedAt', 'body', 'mandate'])
    .where(beyond(['updatedAt', 'seq'], '<', timeAndSeqIn(cursor)))
    .orderBy('updatedAt', 'desc')
    .orderBy('seq', 'desc')
    .limit(limit + 1)
  const ranges = () => {
    if (stage) return [query.where('stage', '=', stage)]
    if (outcome) return [query.where('outcome', '=', outcome)]
    return (state ? [state] : (['open', 'ended'] as const)).map((each) => query.where('state', '=', each))
  }
  const rows = (await Promise.all(ranges().map((range) => range.execute())))
    .flat()
    .sort((a, b) => b.updatedAt - a.updatedAt || b.seq - a.seq)
  // A Ticket that ends between the two reads is in both.
  const once = rows.filter((row, index) => rows.findIndex(({ seq }) => seq === row.seq) === index)
  return mapPage(
    pageOf(once, limit, (row) => [row.updatedAt, row.seq]),
    ticketOf,
  )
}

/** Newest first. */
export async function ticketsMatching(db: Db, words: string, { limit, cursor }: Paging): Promise<Page<Ticket>> {
  const { items, next } = pageOf(await searchTickets(db, words, limit + 1, seqIn(cursor)), limit, (seq) => seq)
  if (items.length === 0) return { items: [], next }
  const query = db.selectFrom('tickets').select(['body', 'mandate']).where('seq', 'in', items).orderBy('seq', 'desc')
  return { items: (await query.execute()).map(ticketOf), next }
}

/** Newest first. */
export async function latestAssignments(db: Db, ticketId: TicketId, limit: number): Promise<Assignment[]> {
  const query = db.selectFrom('assignments').selectAll().where('ticketId', '=', ticketId)
  return (await query.orderBy('seq', 'desc').limit(limit).execute()).map(assignmentOf)
}

const RECENT_HISTORY = 20

export async function lastReportOf(db: Db, ticketId: TicketId): Promise<Report | null> {
  const happenings = (await latestHistory(db, ticketId, RECENT_HISTORY)).map(({ happening }) => happening)
  return happenings.findLast((happening) => happening.type === 'reported') ?? null
}

export function allOpenAttentions(db: Db): Promise<Attention[]> {
  return db.selectFrom('attentions').selectAll().where('clearedAt', 'is', null).execute()
}

/** In the order in which they get a worker. */
export async function pendingAssignments(db: Db, limit: number): Promise<Assignment[]> {
  const query = db.selectFrom('assignments').selectAll().where('endedAt', 'is', null).where('state', '=', 'pending')
  return (await query.orderBy('followUp', 'desc').orderBy('seq').limit(limit).execute()).map(assignmentOf)
}
