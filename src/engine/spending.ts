import type { AssignmentId, EvalId, TicketId } from '../domain/ids.ts'
import { type Budget, dayOf, exhaustedBudget, tokens, type Usage } from '../domain/usage.ts'
import { findAssignment } from '../store/queries/assignments.ts'
import { addEvalUsage } from '../store/queries/evals.ts'
import { findTicket } from '../store/queries/tickets.ts'
import { addUsage, usageOf, usageOn } from '../store/queries/usage.ts'
import type { Db } from '../store/store.ts'
import type { Command, Ports } from './command.ts'

/** Counted even when the Assignment is over by now: the tokens were spent. */
export async function recordTicketUsage(c: Command, id: TicketId, usage: Usage): Promise<void> {
  await addUsage(c.db, id, dayOf(c.now), usage)
  c.changed({ type: 'ticket', id })
}

export async function recordEvalUsage(c: Command, id: EvalId, usage: Usage): Promise<void> {
  await addEvalUsage(c.db, id, usage)
  await addUsage(c.db, 'evals', dayOf(c.now), usage)
}

/** Why an Assignment may not call the model now, if it may not. A read, as it comes before every model request. */
export async function spendingBar(db: Db, ports: Ports, id: AssignmentId): Promise<'over' | Budget | undefined> {
  const assignment = await findAssignment(db, id)
  const ticket = assignment?.state === 'running' ? await findTicket(db, assignment.ticketId) : undefined
  if (!ticket) return 'over'
  const spent = { ticket: tokens(await usageOf(db, ticket.id)), day: tokens(await usageOn(db, dayOf(ports.now()))) }
  return exhaustedBudget(spent, ticket.allowance, ports.limits())
}
