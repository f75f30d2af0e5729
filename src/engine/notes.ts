import { NO_STANDING, type Note } from '../domain/input.ts'
import type { Ticket } from '../domain/ticket.ts'
import { insertInput, unreadInputs } from '../store/queries/inputs.ts'
import type { Command } from './command.ts'

const SEARCHED = 100

/** A note starts a turn, except that of a resume: there the person's message decides when. */
export async function addNote(c: Command, ticket: Ticket, note: Note): Promise<void> {
  const wake = note === 'resumed' ? 'aside' : 'steer'
  const unread = await unreadInputs(c.db, ticket.id, wake, SEARCHED)
  if (unread.some(({ content }) => content.kind === 'note' && content.note === note)) return
  await insertInput(c.db, ticket.id, { kind: 'note', note }, { ...NO_STANDING, wake }, c.now)
  c.touch(ticket)
}
