import type { ThreadId, TicketId } from '../../domain/ids.ts'
import type { Attention } from '../../domain/ticket.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import { freeText } from './free-text.ts'

export async function insertAttention(db: Db, attention: Omit<Attention, 'id'>): Promise<Attention> {
  const row = { ...attention, text: freeText(attention.text) }
  const { id } = await db.insertInto('attentions').values(row).returning('id').executeTakeFirstOrThrow()
  return { ...row, id }
}

const selectOpen = compiledOnce((db, { ticketId }: { ticketId: TicketId }) =>
  db.selectFrom('attentions').selectAll().where('ticketId', '=', ticketId).where('clearedAt', 'is', null),
)

/** At most one of each kind, oldest first. */
export async function openAttentions(db: Db, ticketId: TicketId): Promise<Attention[]> {
  return (await selectOpen(db, { ticketId })).sort((a, b) => a.id - b.id)
}

export async function markCleared(db: Db, id: number, clearedAt: number): Promise<void> {
  await db.updateTable('attentions').set({ clearedAt }).where('id', '=', id).execute()
}

export async function moveAttention(db: Db, id: number, threadId: ThreadId): Promise<void> {
  await db.updateTable('attentions').set({ threadId }).where('id', '=', id).execute()
}
