import type { AssignmentId } from '../domain/ids.ts'
import type { Input, Wake } from '../domain/input.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Trigger } from '../domain/trigger.ts'
import { inputsIn, moveInputs, setInputState, unreadInputs } from '../store/queries/inputs.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { raiseAttention } from './attention.ts'
import type { Command } from './command.ts'
import { addNote } from './notes.ts'
import { endAssignment, moveOf } from './settle.ts'

/** Bounds one prompt. What is left over goes with a later turn. */
const MAX_DELIVERED = 50

export interface Delivery {
  input: Input
  /** The Input's Trigger, where it has one. */
  trigger?: Trigger
}

/** Hands over the Inputs of the next turn. When none is due, it ends the Assignment and answers nothing. */
export async function beginTurn(
  c: Command,
  id: AssignmentId,
): Promise<{ ticket: Ticket; deliveries: Delivery[] } | undefined> {
  const { assignment, ticket } = await c.running(id)
  if (c.paused || (await moveOf(c, ticket)).type !== 'turn') {
    await endAssignment(c, assignment, c.paused ? 'paused' : 'its turn ended')
    return undefined
  }
  const deliveries = await handOver(c, ticket, ['steer', 'aside', 'turn', 'awaited', 'slow', 'none'])
  const inputs = deliveries.map(({ input }) => input)
  await takeIn(c, ticket, inputs)
  ticket.turns++
  ticket.report = null
  if (inputs.some(({ wake }) => wake === 'slow')) ticket.slowTurnAt = c.now
  // A turn that only starts over, or that the host asked for, is not one more turn without a person.
  const fresh = inputs.some(({ content, repeated }) => content.kind === 'trigger' && !repeated)
  if (inputs.some(({ instructs }) => instructs)) ticket.unattendedTurns = 0
  else if (fresh) ticket.unattendedTurns++
  return { ticket, deliveries }
}

/** The Inputs that may interrupt a running turn. They count as taken in only after `steeringTaken`. */
export async function offerSteering(c: Command, id: AssignmentId): Promise<Delivery[]> {
  const { ticket } = await c.running(id)
  const deliveries = c.paused ? [] : await handOver(c, ticket, ['steer', 'aside'])
  for (const { input } of deliveries) await setInputState(c.db, input.id, 'offered')
  // Executors ask whenever the Ticket changes, so finding nothing must not count as a change.
  if (deliveries.length === 0) c.touched.delete(ticket)
  return deliveries
}

export async function steeringTaken(c: Command, id: AssignmentId, inputIds: number[]): Promise<void> {
  const { ticket } = await c.running(id)
  const offered = await inputsIn(c.db, ticket.id, ['offered'])
  await takeIn(
    c,
    ticket,
    offered.filter((input) => inputIds.includes(input.id)),
  )
}

/** A turn that ends without a Report counts as `waiting`. A request left unanswered gets one prompt, then a person. */
export async function turnEnded(c: Command, id: AssignmentId): Promise<void> {
  const { ticket } = await c.running(id)
  await moveInputs(c.db, ticket.id, ['taken'], 'read')
  await moveInputs(c.db, ticket.id, ['offered'], 'unread')
  ticket.crashes = 0
  if (ticket.report === null || ticket.report === 'progress') ticket.report = 'waiting'
  if (ticket.owes === 'answer') {
    ticket.owes = 'answer-after-prompt'
    await addNote(c, ticket, 'unanswered')
  } else if (ticket.owes === 'answer-after-prompt') {
    ticket.owes = 'nothing'
    await raiseAttention(
      c,
      ticket,
      'unanswered',
      'The worker ended its turn twice with no answer to a request and no Report.',
    )
  }
}

/** From here on the worker may have seen them, so a stranger's words among them hold `publish`. */
async function handOver(c: Command, ticket: Ticket, wakes: Wake[]): Promise<Delivery[]> {
  const deliveries: Delivery[] = []
  for (const wake of wakes) {
    for (const input of await unreadInputs(c.db, ticket.id, wake, MAX_DELIVERED - deliveries.length)) {
      const trigger = input.content.kind === 'trigger' ? await getTrigger(c.db, input.content.triggerId) : undefined
      if (trigger && input.stranger) strangerWrote(ticket, trigger.at)
      deliveries.push({ input, trigger })
    }
  }
  return deliveries.sort((a, b) => a.input.id - b.input.id)
}

export function strangerWrote(ticket: Ticket, at: number): void {
  ticket.strangerAt = Math.max(ticket.strangerAt ?? at, at)
}

async function takeIn(c: Command, ticket: Ticket, inputs: Input[]): Promise<void> {
  for (const { id, content, instructs } of inputs) {
    await setInputState(c.db, id, 'taken')
    if (!instructs) continue
    ticket.owes = 'answer'
    if (content.kind === 'trigger') ticket.lastRequest = content.triggerId
  }
}
