import type { TicketId } from '../domain/ids.ts'
import { NO_STANDING } from '../domain/input.ts'
import { Refusal } from '../domain/problem.ts'
import { mandateStands, publishHeld, type Ticket } from '../domain/ticket.ts'
import { liveAssignment } from '../store/queries/assignments.ts'
import { openAttentions } from '../store/queries/attentions.ts'
import { setPaused } from '../store/queries/controls.ts'
import { insertInput } from '../store/queries/inputs.ts'
import { threadsWithQueued } from '../store/queries/queued.ts'
import { threadsWithUnsent } from '../store/queries/writes.ts'
import { cutOff } from './assignments.ts'
import { answerAttentions, vouch } from './attention.ts'
import type { Command } from './command.ts'
import { addNote } from './notes.ts'
import { conversationOf, queueNotice } from './outbox.ts'
import { resume } from './resume.ts'
import { withdraw } from './stop.ts'

/** Stopping again changes nothing. */
export async function stopTicket(c: Command, id: TicketId): Promise<Ticket> {
  const ticket = await c.ticket(id)
  if (!mandateStands(ticket)) return ticket
  const awaited = ticket.state === 'open' && (ticket.mandate.strength === 'explicit' || ticket.announced)
  await withdraw(c, ticket, 'An operator stopped it.')
  if (awaited) await queueNotice(c, ticket, (await conversationOf(c, ticket)).channel, 'stopped', 'stopped')
  return ticket
}

/** Starts another Assignment in the same Session and directory. An ended Ticket resumes, if its Mandate still passes. */
export async function retryTicket(c: Command, id: TicketId): Promise<Ticket> {
  const ticket = await c.ticket(id)
  if (!(await reopen(c, ticket))) return ticket
  const assignment = await liveAssignment(c.db, id)
  if (assignment?.state === 'running') await cutOff(c, ticket, assignment, 'retried')
  await answerAttentions(c, ticket, ({ kind }) => kind !== 'publish' && kind !== 'question')
  await c.record(ticket, { type: 'retried' })
  await addNote(c, ticket, 'retried')
  return ticket
}

/** Releases a held `publish`, and lets a Ticket go on past its budget or its run of unattended turns. */
export async function approveTicket(c: Command, id: TicketId): Promise<Ticket> {
  const ticket = await c.ticket(id)
  const holds = ({ kind }: { kind: string }) => kind === 'budget' || kind === 'turns'
  if (ticket.state !== 'open' || !(publishHeld(ticket) || (await openAttentions(c.db, id)).some(holds))) {
    throw new Refusal('conflict', `${id} is not waiting for approval`)
  }
  await c.record(ticket, { type: 'approved' })
  await vouchForAll(c, ticket)
  await answerAttentions(c, ticket, holds)
  return ticket
}

/** An operator's text steers the Ticket, and answers whatever it was asking. Only `approve` releases `publish`. */
export async function tellTicket(c: Command, id: TicketId, text: string): Promise<Ticket> {
  const ticket = await c.ticket(id)
  if (!(await reopen(c, ticket))) return ticket
  await insertInput(c.db, id, { kind: 'operator', text }, { ...NO_STANDING, wake: 'steer', instructs: true }, c.now)
  await answerAttentions(c, ticket, ({ kind }) => kind !== 'publish')
  c.touch(ticket)
  return ticket
}

/** Up to what the worker has seen: text that it reads later may be text that the operator did not. */
function vouchForAll(c: Command, ticket: Ticket): Promise<void> {
  return vouch(c, ticket, (ticket.strangerAt ?? 0) + 1)
}

/** A revocation is kept, so it is answered with the Ticket and not with a refusal that would undo it. */
async function reopen(c: Command, ticket: Ticket): Promise<boolean> {
  if (!mandateStands(ticket)) {
    throw new Refusal('conflict', `The Mandate of ${ticket.id} was ${ticket.mandateStatus}. Ask for the work again.`)
  }
  return ticket.state === 'open' || resume(c, ticket)
}

/** Holds Evals, launches, deliveries and writes. Sources keep recording, and stop still works. */
export async function pause(c: Command): Promise<void> {
  await setPaused(c.db, true)
  c.changed({ type: 'status' })
}

export async function unpause(c: Command): Promise<void> {
  if (!c.paused) return
  await setPaused(c.db, false)
  for (const key of await threadsWithQueued(c.db)) await c.enqueue({ kind: 'evaluate', key })
  for (const key of await threadsWithUnsent(c.db)) await c.enqueue({ kind: 'write', key })
  c.changed({ type: 'status' })
  c.changed({ type: 'assignments' })
}
