import type { AssignmentId } from '../domain/ids.ts'
import { type Checkpoint, putCheckpoint } from '../store/queries/checkpoints.ts'
import type { Command } from './command.ts'

/** Only the running Assignment may, so a node that was replaced cannot put older work over its successor's. */
export async function saveCheckpoint(
  c: Command,
  id: AssignmentId,
  checkpoint: Omit<Checkpoint, 'ticketId'>,
): Promise<void> {
  const { ticket } = await c.running(id)
  await putCheckpoint(c.db, { ...checkpoint, ticketId: ticket.id })
  if (ticket.session) ticket.session.idInCheckpoint = ticket.session.id
}
