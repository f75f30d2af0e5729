import type { Candidate } from '../domain/candidate.ts'
import { type ThreadId, type TicketId, triggerIdOf } from '../domain/ids.ts'
import { type Input, isKept, type Standing, standingOf } from '../domain/input.ts'
import { owns, type Subscriber, ticketToResume } from '../domain/subscription.ts'
import { mandateStands, type Ticket } from '../domain/ticket.ts'
import { isBareAgreement, isStopCommand, type Trigger } from '../domain/trigger.ts'
import { inputsOfTrigger, insertInput } from '../store/queries/inputs.ts'
import { queuedOn } from '../store/queries/queued.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { authorsOf } from '../store/queries/writes.ts'
import { heardFrom } from './attention.ts'
import { candidateOf, dequeue } from './candidates.ts'
import type { Command } from './command.ts'
import { queueReceipt } from './outbox.ts'
import { notePullRequestState } from './pull-requests.ts'
import { resume } from './resume.ts'

/** Fans a Trigger out to the subscribed Tickets, and sends it to Eval unless one of them owns it. */
export async function route(
  c: Command,
  candidate: Candidate,
  subscribers: Subscriber[],
  earlier: Input[] = [],
): Promise<void> {
  const { trigger } = candidate
  const others = subscribers.filter(({ ticket }) => !earlier.some((input) => input.ticketId === ticket.id))

  const ended = await toResume(c, candidate, others)
  // A revoked Ticket has no own Threads any more, which may weaken the Trigger.
  if (ended && !(await resume(c, ended))) candidate = await candidateOf(c, trigger, subscribers, earlier)

  let owner: Ticket | undefined
  for (const subscriber of others) {
    const { ticket } = subscriber
    await notePullRequestState(c, ticket, trigger)
    if (ticket.state !== 'open' || !mandateStands(ticket)) continue
    const standing = standingOf(trigger, candidate.admission, ticket, owns(subscriber))
    await deliver(c, ticket, candidate, standing)
    if (standing.owned) owner ??= ticket
  }
  if (owner) await tookOwnership(c, owner, candidate)
  else c.submit(candidate)
}

async function toResume(
  c: Command,
  { trigger, admission }: Candidate,
  subscribers: Subscriber[],
): Promise<Ticket | undefined> {
  if (!subscribers.some(({ ticket }) => ticket.state === 'ended')) return undefined
  if (admission.strength !== 'explicit' && isBareAgreement(trigger)) return undefined
  return ticketToResume(trigger, subscribers, await ticketsRepliedTo(c, trigger))
}

async function ticketsRepliedTo(c: Command, { repliesTo, source }: Trigger): Promise<TicketId[]> {
  if (repliesTo === undefined) return []
  const inputs = await inputsOfTrigger(c.db, triggerIdOf(source, repliesTo))
  return [
    ...(await authorsOf(c.db, repliesTo)),
    ...inputs.filter((input) => input.founding).map((input) => input.ticketId),
  ]
}

export async function deliver(
  c: Command,
  ticket: Ticket,
  { trigger, admission }: Candidate,
  standing: Standing,
): Promise<void> {
  await insertInput(c.db, ticket.id, { kind: 'trigger', triggerId: trigger.id }, standing, c.now)
  // An Input that starts no turn changes nothing about the Ticket, which keeps a wide fan-out cheap.
  if (standing.wake === 'none') return c.changed({ type: 'ticket', id: ticket.id })
  c.touch(ticket)
  if (standing.owned && !standing.founding) await heardFrom(c, ticket, trigger, admission)
}

/** An Executor cannot claim that someone asked it to stop, so an explicit message is also checked for that. */
async function tookOwnership(c: Command, ticket: Ticket, candidate: Candidate): Promise<void> {
  const { trigger, admission } = candidate
  if (admission.strength !== 'explicit') return
  if (trigger.addressed) await queueReceipt(c, ticket, trigger)
  if (trigger.kind !== 'event' && !isBareAgreement(trigger)) c.submit({ ...candidate, purpose: 'stop' })
}

/**
 * Gives a Ticket a Trigger that arrived before its Subscription did. Answers whether the Trigger needs no Eval for
 * new work any more.
 */
export async function deliverLate(c: Command, ticket: Ticket, trigger: Trigger): Promise<boolean> {
  const inputs = await inputsOfTrigger(c.db, trigger.id)
  await notePullRequestState(c, ticket, trigger)
  // A stop that found nothing to stop was not meant for work that came after it.
  if (inputs.some((input) => input.ticketId === ticket.id) || isStopCommand(trigger)) return isKept(inputs)
  const candidate = await candidateOf(c, trigger)
  // A request that founded another Ticket is that one's work, and only context for this one.
  const standing = standingOf(trigger, candidate.admission, ticket, !inputs.some((input) => input.founding))
  await deliver(c, ticket, candidate, standing)
  if (standing.owned && !isKept(inputs)) await tookOwnership(c, ticket, candidate)
  return standing.owned
}

/** So that a detail sent a second after the request reaches the Ticket. */
export async function routeQueuedTo(c: Command, ticket: Ticket, threadId: ThreadId): Promise<void> {
  for (const entry of await queuedOn(c.db, threadId)) {
    const kept = await deliverLate(c, ticket, await getTrigger(c.db, entry.triggerId))
    if (kept && entry.purpose === 'work') await dequeue(c, entry)
  }
}
