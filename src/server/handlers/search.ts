import type { ThreadId, TicketId, TriggerId } from '../../domain/ids.ts'
import type { Ticket } from '../../domain/ticket.ts'
import { subscribersOf } from '../../store/queries/subscriptions.ts'
import { findThread } from '../../store/queries/threads.ts'
import { findTicket } from '../../store/queries/tickets.ts'
import { mapPage, type Page, type Paging } from '../../store/reads/paging.ts'
import { listTickets, passes, ticketsMatching } from '../../store/reads/tickets.ts'
import type { Handlers, Served } from '../handler.ts'
import { findTriggerView, ticketView } from '../views.ts'

const MOST_TICKETS = 20
/** As in the panel's address of a Ticket, or a branch's name. */
const TICKET_ID = /\bt-[\da-z]{8}\b/

export function searchHandlers(served: Served) {
  const {
    sources,
    store: { db },
  } = served

  async function existing<Id, Record>(ids: Id[], find: (id: Id) => Promise<Record | undefined>): Promise<Record[]> {
    return (await Promise.all([...new Set(ids)].map(find))).filter((record) => record !== undefined)
  }

  /** What an id of ours, a platform's id or a link stands for. */
  async function named(reference: string) {
    const located = sources.locate(reference)
    const triggers = await existing([reference as TriggerId, ...located.triggerIds], (id) => findTriggerView(db, id))
    const threads = await existing([reference as ThreadId, ...located.threadIds], (id) => findThread(db, id))
    const subscribers = (await Promise.all(threads.map(({ id }) => subscribersOf(db, id)))).flat()
    const ticketIds = [
      TICKET_ID.exec(reference)?.[0] ?? reference,
      ...triggers.flatMap(({ disposition }) => disposition.ticketIds),
      ...subscribers.reverse().map(({ ticket }) => ticket.id),
    ]
    return { triggers, threads, tickets: await existing(ticketIds, (id) => findTicket(db, id as TicketId)) }
  }

  /** A word may also be a Thread's key, so the Tickets that it names come before those that it matches. */
  async function search(words: string, first: Ticket[], paging: Paging): Promise<Page<Ticket>> {
    const { items, next } = await ticketsMatching(db, words, paging)
    const others = items.filter((ticket) => !first.some(({ id }) => id === ticket.id))
    return { items: [...(paging.cursor ? [] : first), ...others], next }
  }

  return {
    async 'GET /api/tickets'({ query }) {
      if (query.q === undefined) return mapPage(await listTickets(db, query, query), ticketView)
      const { items, next } = await search(query.q, (await named(query.q)).tickets, query)
      return { items: items.filter((ticket) => passes(ticket, query)).map(ticketView), next }
    },

    async 'GET /api/search'({ query }) {
      const { tickets, ...others } = await named(query.q)
      return { ...others, tickets: (await search(query.q, tickets, { limit: MOST_TICKETS })).items.map(ticketView) }
    },

    async 'GET /api/why'({ query }) {
      const { why } = await import('../../orchestrator/why.ts')
      const ticket = await findTicket(db, query.q as TicketId)
      return why(served, sources, ticket?.triggerId ?? query.q)
    },
  } satisfies Partial<Handlers>
}
