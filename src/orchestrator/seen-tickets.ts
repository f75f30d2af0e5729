import type { Happening } from '../domain/history.ts'
import type { ThreadId } from '../domain/ids.ts'
import { owns } from '../domain/subscription.ts'
import type { Report, Ticket } from '../domain/ticket.ts'
import { subscribersOf } from '../store/queries/subscriptions.ts'
import type { Db } from '../store/store.ts'
import { happeningsBefore, NOW } from '../store/reads/past.ts'

/** A Ticket as an Assessment sees it. */
export interface SeenTicket {
  ticket: Ticket
  relation: 'owns this Thread' | 'on this Thread' | 'on a Thread referred to' | 'in this chat' | 'found by search'
  lastReport?: Report
}

const HAPPENINGS_READ = 20

/** Where there are more than `limit`, the open ones and then the newest. */
export async function ticketsOn(db: Db, threadId: ThreadId, limit: number, asOf?: number): Promise<SeenTicket[]> {
  const subscribers = (await subscribersOf(db, threadId))
    .filter(({ subscription }) => subscription.since < (asOf ?? NOW))
    .sort((a, b) => Number(a.ticket.state === 'open') - Number(b.ticket.state === 'open'))
  return Promise.all(
    subscribers.slice(-limit).map(async ({ ticket, subscription }) => {
      const seen = await seeTicket(db, ticket, 'on this Thread', asOf)
      return owns({ ticket: seen.ticket, subscription }) ? { ...seen, relation: 'owns this Thread' } : seen
    }),
  )
}

export async function seeTicket(
  db: Db,
  ticket: Ticket,
  relation: SeenTicket['relation'],
  asOf?: number,
): Promise<SeenTicket> {
  const happenings = await happeningsBefore(db, ticket.id, asOf ?? NOW, HAPPENINGS_READ)
  return {
    ticket: asOf === undefined ? ticket : asItStood(ticket, happenings),
    relation,
    lastReport: happenings.find((each) => each.type === 'reported'),
  }
}

/** Its stage and the states of its pull requests are not in its history, and are left out. */
function asItStood(ticket: Ticket, newestFirst: Happening[]): Ticket {
  const turn = newestFirst.find(({ type }) => type === 'ended' || type === 'resumed' || type === 'retried')
  const outcome = turn?.type === 'ended' ? turn.outcome : null
  const lost = newestFirst.some(({ type }) => type === 'withdrawn' || type === 'revoked')
  return {
    ...ticket,
    state: outcome ? 'ended' : 'open',
    outcome,
    mandateStatus: lost ? ticket.mandateStatus : 'standing',
    stage: null,
    needs: null,
    pullRequests: [],
  }
}
