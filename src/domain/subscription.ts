import type { ThreadId, TicketId } from './ids.ts'
import { mandateStands, type Ticket } from './ticket.ts'
import { type Channel, isPersonsMessage, type Trigger } from './trigger.ts'

/** Joins a Ticket and a Thread, and grants no authority. */
export interface Subscription {
  threadId: ThreadId
  ticketId: TicketId
  /** `origin`: it started there. `bound`: its pull request, or where its question began a Thread. `context`: it only watches. */
  role: 'origin' | 'bound' | 'attached' | 'context'
  /** Where the Ticket speaks on that Thread. */
  channel: Channel | null
  /** The chat that the Thread is in, as `chatOf` names it. */
  chat: string | null
  since: number
}

export interface Subscriber {
  ticket: Ticket
  subscription: Subscription
}

/** A Ticket whose Mandate was withdrawn or revoked has no own Threads any more. */
export function owns({ ticket, subscription }: Subscriber): boolean {
  return mandateStands(ticket) && subscription.role !== 'context'
}

/**
 * The ended Ticket that a Trigger resumes: the one replied to, or else the newest if none is open.
 * Bots and CI never wake one: its Executor rereads the Thread on resume.
 */
export function ticketToResume(trigger: Trigger, subscribers: Subscriber[], repliedTo: TicketId[]): Ticket | undefined {
  if (!isPersonsMessage(trigger)) return undefined
  const owners = subscribers.filter(owns).map(({ ticket }) => ticket)
  const meant = owners.filter((ticket) => repliedTo.includes(ticket.id))
  const choice = meant.length > 0 ? meant : owners
  if (choice.some((ticket) => ticket.state === 'open')) return undefined
  return choice.toSorted((a, b) => a.createdAt - b.createdAt).at(-1)
}

export function chatOf(trigger: Pick<Trigger, 'chat' | 'source' | 'reception'>): string | null {
  return trigger.chat ? `${trigger.source}:${trigger.reception.place ?? trigger.reception.scope}` : null
}
