import { revalidationFailure } from '../domain/mandate.ts'
import type { Ticket } from '../domain/ticket.ts'
import { inputsIn, moveInputs } from '../store/queries/inputs.ts'
import { release } from './candidates.ts'
import type { Command } from './command.ts'
import { addNote } from './notes.ts'

/** Opens an ended Ticket again under the same Mandate, or revokes the Mandate if today's Policy would not grant it. */
export async function resume(c: Command, ticket: Ticket): Promise<boolean> {
  const failure = c.ports.listens(ticket.mandate.received)
    ? revalidationFailure(ticket.mandate, c.policy)
    : 'its Source no longer listens there'
  c.changed({ type: 'subscriptions' })
  if (failure) {
    await revoke(c, ticket, failure)
    return false
  }
  // Unless it publishes or asks something, it ends as before when its turn does.
  ticket.ending = ticket.pullRequests.some(({ state }) => state === 'open') ? null : ticket.outcome
  await c.setOutcome(ticket, null)
  await c.record(ticket, { type: 'resumed' })
  await addNote(c, ticket, 'resumed')
  return true
}

async function revoke(c: Command, ticket: Ticket, reason: string): Promise<void> {
  ticket.mandateStatus = 'revoked'
  await c.record(ticket, { type: 'revoked', reason })
  for (const input of await inputsIn(c.db, ticket.id, ['unread']))
    await release(c, input, `Its Mandate was revoked: ${reason}.`)
  await moveInputs(c.db, ticket.id, ['unread'], 'discarded')
}
