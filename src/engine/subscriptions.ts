import { type AssignmentId, type ThreadId, threadIdOf, type TriggerId } from '../domain/ids.ts'
import { Refusal } from '../domain/problem.ts'
import type { Subscription } from '../domain/subscription.ts'
import { isOpen, pullRequestOutcome, type Ticket } from '../domain/ticket.ts'
import type { ThreadRef } from '../domain/trigger.ts'
import { inputsFrom, inputsIn } from '../store/queries/inputs.ts'
import { deleteSubscription, saveSubscription, subscriptionsOf } from '../store/queries/subscriptions.ts'
import { findThread } from '../store/queries/threads.ts'
import { release } from './candidates.ts'
import type { Command } from './command.ts'
import { answered, inputOf } from './messages.ts'
import { noteThread } from './receive.ts'

const MAX_FOLLOWED = 20

/** Gives back, once and with a reason, an owned message that is outside the Ticket's scope. */
export async function handBack(c: Command, id: AssignmentId, triggerId: TriggerId, reason: string): Promise<void> {
  const { ticket } = await c.running(id)
  const { input } = await inputOf(c, ticket, triggerId)
  if (input.founding)
    throw new Refusal('conflict', 'This message founded the Ticket. If there is nothing to do, report `dropped`.')
  if (!input.owned)
    throw new Refusal('conflict', 'This Ticket got that only as context, so there is nothing to hand back')
  if (input.state === 'handed-back') throw new Refusal('conflict', 'That message was already handed back')
  await release(c, input, reason)
  await c.record(ticket, { type: 'handed-back', triggerId, reason })
  if (!(await inputsIn(c.db, ticket.id, ['taken'])).some(({ instructs }) => instructs)) await answered(c, ticket)
}

/** A context Subscription. The Thread's Source has checked that it is within the Ticket's reach. */
export async function follow(c: Command, id: AssignmentId, source: string, thread: ThreadRef): Promise<void> {
  const { ticket } = await c.running(id)
  const threadId = threadIdOf(source, thread.key)
  const subscriptions = await subscriptionsOf(c.db, ticket.id)
  if (subscriptions.some((each) => each.threadId === threadId)) return
  if (subscriptions.filter(({ role }) => role === 'context').length >= MAX_FOLLOWED) {
    throw new Refusal('too_large', `A Ticket follows at most ${MAX_FOLLOWED} Threads. Unfollow one first.`)
  }
  await noteThread(c, source, thread)
  await saveSubscription(c.db, {
    threadId,
    ticketId: ticket.id,
    role: 'context',
    channel: null,
    chat: null,
    since: c.now,
  })
  await c.record(ticket, { type: 'followed', threadId })
  c.changed({ type: 'subscriptions' })
}

/** The messages that the Ticket owned there are handed back. */
export async function unfollow(c: Command, id: AssignmentId, threadId: ThreadId, reason: string): Promise<void> {
  const { ticket } = await c.running(id)
  const subscription = (await subscriptionsOf(c.db, ticket.id)).find((each) => each.threadId === threadId)
  if (!subscription) throw new Refusal('not_found', `This Ticket does not subscribe to ${threadId}`)
  const { role } = subscription
  if (role === 'origin' || role === 'bound' || ticket.pullRequests.some((each) => each.threadId === threadId)) {
    throw new Refusal(
      'forbidden',
      'A Ticket keeps the Thread it started from and those of its pull requests and questions',
    )
  }
  await drop(c, ticket, subscription, reason)
  for (const input of await inputsFrom(c.db, ticket.id, threadId)) {
    if (input.state !== 'discarded') await release(c, input, reason)
  }
}

/** A person drops every Subscription of a Thread. What its Tickets had not read yet goes to Eval. */
export async function dropSubscriptions(c: Command, threadId: ThreadId): Promise<number> {
  if (!(await findThread(c.db, threadId))) throw new Refusal('not_found', `There is no Thread ${threadId}`)
  const reason = 'An operator dropped the Subscription.'
  const subscribers = await c.subscribers([threadId])
  for (const { ticket, subscription } of subscribers) await drop(c, ticket, subscription, reason)
  for (const { ticket } of subscribers) {
    for (const input of await inputsFrom(c.db, ticket.id, threadId))
      if (input.state === 'unread') await release(c, input, reason)
    // It would never hear of the merge, so the pull request cannot keep it open.
    const pullRequest = ticket.pullRequests.find((each) => each.threadId === threadId && isOpen(each))
    if (!pullRequest) continue
    pullRequest.state = 'closed'
    if (ticket.state === 'open' && pullRequestOutcome(ticket)) ticket.ending = 'dropped'
  }
  return subscribers.length
}

async function drop(c: Command, ticket: Ticket, subscription: Subscription, reason: string): Promise<void> {
  const { threadId } = subscription
  await deleteSubscription(c.db, subscription)
  const lastRequest = await inputOf(c, ticket, ticket.lastRequest)
  if (lastRequest.trigger.threadIds.includes(threadId)) ticket.lastRequest = ticket.triggerId
  await c.record(ticket, { type: 'dropped', threadId, reason })
  c.changed({ type: 'subscriptions' })
  c.changed({ type: 'thread', id: threadId })
}
