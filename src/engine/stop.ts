import { mayDirect } from '../domain/assessment.ts'
import { type Candidate, isExplicit } from '../domain/candidate.ts'
import { type ThreadId, triggerIdOf } from '../domain/ids.ts'
import type { Input } from '../domain/input.ts'
import { languageOf, notice } from '../domain/notices.ts'
import { owns, type Subscriber } from '../domain/subscription.ts'
import { mandateStands, type Ticket } from '../domain/ticket.ts'
import { isStopCommand, sameSender, type Trigger, writtenBefore } from '../domain/trigger.ts'
import { liveAssignment } from '../store/queries/assignments.ts'
import { saveFounder } from '../store/queries/founders.ts'
import {
  deleteInput,
  inputsIn,
  inputsOfTrigger,
  insertInput,
  moveInputs,
  setInputState,
} from '../store/queries/inputs.ts'
import { queuedOn } from '../store/queries/queued.ts'
import { findTrigger, getTrigger } from '../store/queries/triggers.ts'
import { advance, candidatesOf, discardEval, needsAssessment, type QueuedCandidate } from './batch.ts'
import { dequeue, release } from './candidates.ts'
import type { Command } from './command.ts'
import { type Cited, type Grounds, recordDecision } from './decisions.ts'
import { discardUnsent, queueWrite } from './outbox.ts'
import { endAssignment, endTicket } from './settle.ts'

const NOT_READ = ['unread', 'offered', 'taken'] as const

/** Withdraws the Mandate. An ended Ticket keeps its outcome, and can no longer be resumed. */
export async function withdraw(c: Command, ticket: Ticket, reason: string): Promise<void> {
  ticket.mandateStatus = 'withdrawn'
  await c.record(ticket, { type: 'withdrawn', reason })
  await moveInputs(c.db, ticket.id, [...NOT_READ], 'discarded')
  await discardUnsent(c, ticket)
  const assignment = await liveAssignment(c.db, ticket.id)
  if (assignment) await endAssignment(c, assignment, 'stopped')
  if (ticket.state === 'open') await endTicket(c, ticket, 'stopped')
  c.changed({ type: 'subscriptions' })
}

export async function stopTickets(c: Command, cited: Cited, named: Ticket[], grounds: Grounds): Promise<void> {
  const tickets = await askedForBefore(c, named, (cited.at(-1) ?? cited[0]).trigger)
  await (tickets.length > 0 ? carryOutStop(c, cited, tickets, grounds) : ignoreLateStop(c, cited, grounds.evalId))
}

/** Polling or a recovery may bring a stop after a newer request, which it cannot have meant. */
async function askedForBefore(c: Command, tickets: Ticket[], stop: Trigger): Promise<Ticket[]> {
  const meant = []
  for (const ticket of tickets) if (!writtenBefore(stop, await getTrigger(c.db, ticket.triggerId))) meant.push(ticket)
  return meant
}

async function ignoreLateStop(c: Command, cited: Cited, evalId?: Grounds['evalId']): Promise<void> {
  await recordDecision(c, 'ignore', cited, { evalId, reason: 'This stop was written before the work was asked for.' })
}

/** Records the Decision, withdraws the Mandates and confirms once, where the stop was asked for. */
async function carryOutStop(c: Command, cited: Cited, tickets: Ticket[], grounds: Grounds): Promise<void> {
  const { trigger } = cited.at(-1) ?? cited[0]
  const decisionId = await recordDecision(c, 'stop', cited, { ...grounds, ticketIds: tickets.map(({ id }) => id) })
  const standing = tickets.filter(mandateStands)
  // Another message of the same batch stopped them, and has had the confirmation.
  const confirmed = tickets.length > 0 && standing.length === 0
  for (const ticket of standing) {
    ticket.decisionIds.push(decisionId)
    const later = await inputsAfter(c, ticket, trigger)
    for (const input of later) await giveUp(c, ticket, input, 'It was written after the Ticket was asked to stop.')
    await withdraw(c, ticket, grounds.reason)
  }
  if (confirmed || !trigger.channel) return
  const text = notice('stopped', tickets[0]?.language ?? languageOf(trigger.text))
  await queueWrite(c, {
    channel: trigger.channel,
    ticketId: null,
    triggerId: trigger.id,
    content: { type: 'message', text },
  })
}

/** A stop may arrive late, and an Assessment takes a while. It does not cover what people wrote meanwhile. */
async function inputsAfter(c: Command, ticket: Ticket, stop: Trigger) {
  const later = []
  for (const input of await inputsIn(c.db, ticket.id, [...NOT_READ])) {
    if (!input.owned || input.content.kind !== 'trigger') continue
    const { seq, at } = await getTrigger(c.db, input.content.triggerId)
    if (seq > stop.seq || at > stop.at) later.push(input)
  }
  return later
}

/** Releases a message from a Ticket about to be withdrawn. Only the one that it is named for cannot found another. */
async function giveUp(c: Command, ticket: Ticket, input: Input, reason: string): Promise<void> {
  const { content, wake, founding, instructs, stranger } = input
  if (content.kind !== 'trigger' || content.triggerId === ticket.triggerId) return
  if (!founding) return release(c, input, reason)
  await deleteInput(c.db, input.id)
  await insertInput(
    c.db,
    ticket.id,
    content,
    { wake, owned: true, founding: false, instructs, stranger },
    input.createdAt,
  )
  for (const each of await inputsOfTrigger(c.db, content.triggerId))
    if (each.ticketId === ticket.id) await release(c, each, reason)
}

/** A bare stop command is decided by the Gate alone, so it works when the model is down. Answers whether it was. */
export async function obeyStopCommand(c: Command, stop: Candidate, subscribers: Subscriber[]): Promise<boolean> {
  const { trigger, admission } = stop
  if (!isExplicit(stop) && !admission.listed) return false
  const tickets = subscribers.filter((each) => owns(each) && mayDirect(stop, each.ticket)).map(({ ticket }) => ticket)
  const requests = (await undecidedOn(c, trigger.threadIds[0])).filter(
    (each) =>
      needsAssessment(c, each) &&
      !isStopCommand(each.trigger) &&
      (admission.listed || sameSender(each.trigger, trigger)),
  )
  // A Thread has no owner until its request is decided, so only that request shows whom a bare `stop` is said to.
  const forTheAgent = isExplicit(stop) ? tickets.length + requests.length > 0 : requests.some(isExplicit)
  if (!forTheAgent) return false
  const meant = await askedForBefore(c, tickets, trigger)
  const older = requests.filter((each) => !writtenBefore(trigger, each.trigger))
  if (meant.length + older.length === 0) await ignoreLateStop(c, [stop])
  else await carryOutStop(c, [stop], meant, { reason: 'A stop command.' })
  await cancel(c, trigger.threadIds[0], older, 'A stop command came before it was decided.')
  return true
}

/** A recalled message is not acted on if work on it has not begun. */
export async function obeyRecall(c: Command, recall: Candidate, eventId: string): Promise<void> {
  const trigger = await findTrigger(c.db, triggerIdOf(recall.trigger.source, eventId))
  if (!trigger) return
  const reason = 'The message was recalled before work on it began.'
  const [threadId] = trigger.threadIds
  const entries = (await queuedOn(c.db, threadId)).filter(({ triggerId }) => triggerId === trigger.id)
  await cancel(c, threadId, await candidatesOf(c, entries), reason)
  for (const input of await inputsOfTrigger(c.db, trigger.id)) {
    if (input.state !== 'unread' || input.repeated) continue
    const ticket = await c.ticket(input.ticketId)
    await setInputState(c.db, input.id, 'discarded')
    c.touch(ticket)
    if (!input.founding) continue
    // The scope was written from all of its founding messages, so the others need a new Ticket, and must be free for it.
    ticket.triggerId = trigger.id
    await saveFounder(c.db, ticket)
    ticket.decisionIds.push(await recordDecision(c, 'stop', [recall], { reason, ticketIds: [ticket.id] }))
    for (const other of await inputsIn(c.db, ticket.id, ['unread']))
      await giveUp(c, ticket, other, 'Another message of the request was recalled before any work was done.')
    await withdraw(c, ticket, reason)
  }
}

async function undecidedOn(c: Command, threadId: ThreadId): Promise<QueuedCandidate[]> {
  return candidatesOf(
    c,
    (await queuedOn(c.db, threadId)).filter(({ purpose }) => purpose === 'work'),
  )
}

async function cancel(c: Command, threadId: ThreadId, requests: QueuedCandidate[], reason: string): Promise<void> {
  if (requests.length === 0) return
  for (const request of requests) {
    await dequeue(c, request.entry)
    if (request.purpose === 'work') await recordDecision(c, 'ignore', [request], { reason })
  }
  await discardEval(c, threadId, reason)
  await advance(c, threadId)
}
