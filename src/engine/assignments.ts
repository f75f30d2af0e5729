import type { AssignmentId, TicketId } from '../domain/ids.ts'
import type { Assignment, Ticket } from '../domain/ticket.ts'
import { type Budget, DAY_MS, dayOf } from '../domain/usage.ts'
import { findAssignment, nextPending, saveAssignment } from '../store/queries/assignments.ts'
import { moveInputs } from '../store/queries/inputs.ts'
import { clearAttentions, raiseAttention } from './attention.ts'
import type { Command } from './command.ts'
import { addNote } from './notes.ts'
import { endAssignment, moveOf } from './settle.ts'

const MAX_CRASHES = 3

/** Starts the first pending Assignment that this node may run. */
export async function claimAssignment(
  c: Command,
  node: string,
): Promise<{ assignment: Assignment; ticket: Ticket } | undefined> {
  const pending = c.paused ? undefined : await nextPending(c.db, node)
  if (!pending) return undefined
  const assignment: Assignment = { ...pending, state: 'running', node, startedAt: c.now }
  await saveAssignment(c.db, assignment)
  const ticket = await c.ticket(assignment.ticketId)
  ticket.node = node
  c.touch(ticket)
  return { assignment, ticket }
}

/** Remembers the Session that later Assignments resume. */
export async function sessionOpened(
  c: Command,
  id: AssignmentId,
  session: { id: string; agent: string },
): Promise<void> {
  const { ticket } = await c.running(id)
  ticket.session = ticket.session?.agent === session.agent ? { ...ticket.session, ...session } : session
}

export type Interruption =
  /** No fault of the Ticket's (a shutdown, a model that is down): it is queued again. */
  | { type: 'system'; cause: string }
  /** The agent died or stalled: it is restarted, and the third time in a row a person is asked. */
  | { type: 'crash'; cause: string }
  /** Trying again would not help (a failed prepare command, a refused fetch): a person is asked. */
  | { type: 'setup'; cause: string }
  | { type: 'budget'; budget: Budget }

/** Ends an Assignment that could not finish its turn. Does nothing if it is already over. */
export async function interruptAssignment(c: Command, id: AssignmentId, interruption: Interruption): Promise<void> {
  const assignment = await findAssignment(c.db, id)
  if (assignment?.state !== 'running') return
  const ticket = await c.ticket(assignment.ticketId)
  const cause = interruption.type === 'budget' ? BUDGETS[interruption.budget] : interruption.cause
  // A turn cut off after its Report has no Input in hand, and is not run again to say the same in other words.
  if (await cutOff(c, ticket, assignment, cause)) await addNote(c, ticket, 'restarted')
  if ((await moveOf(c, ticket)).type !== 'turn') return

  switch (interruption.type) {
    case 'system':
      return
    case 'crash':
      if (++ticket.crashes < MAX_CRASHES) return
      return raiseAttention(c, ticket, 'undelivered', `The agent failed ${MAX_CRASHES} times in a row: ${cause}`)
    case 'setup':
      return raiseAttention(c, ticket, 'undelivered', cause)
    case 'budget': {
      const expiresAt = interruption.budget === 'day' ? (dayOf(c.now) + 1) * DAY_MS : undefined
      return raiseAttention(c, ticket, 'budget', cause, { expiresAt })
    }
  }
}

const BUDGETS: Record<Budget, string> = {
  ticket: "This Ticket's token budget (limits.tokensPerTicket) is used up.",
  day: "Today's token budget (limits.tokensPerDay) is used up.",
}

/** Its unread Inputs go to the next Assignment. Answers whether the worker had any in hand. */
export async function cutOff(c: Command, ticket: Ticket, assignment: Assignment, cause: string): Promise<boolean> {
  await endAssignment(c, assignment, cause)
  c.touch(ticket)
  return (await moveInputs(c.db, ticket.id, ['offered', 'taken'], 'unread')) > 0
}

/** A time that the Ticket was waiting for has come, or the clock has moved: settling it tells which. */
export async function wakeTicket(c: Command, id: TicketId): Promise<void> {
  const ticket = await c.findTicket(id)
  if (ticket?.state !== 'open') return
  ticket.wakeAt = null
  await clearAttentions(c, ticket, ({ expiresAt }) => expiresAt !== null && expiresAt <= c.now)
  c.touch(ticket)
}
