import type { TicketId } from '../../domain/ids.ts'
import type { Attention } from '../../domain/ticket.ts'
import type { Db } from '../store.ts'

export async function insertAttention(db: Db, attention: Omit<Attention, 'id'>): Promise<Attention> {
  const { id } = await db.insertInto('attentions').values(attention).returning('id').executeTakeFirstOrThrow()
  return { ...attention, id }
}

/** At most one of each kind, oldest first. */
export async function openAttentions(db: Db, ticketId: TicketId): Promise<Attention[]> {
  const rows = await db
    .selectFrom('attentions')
    .selectAll()
    .where('ticketId', '=', ticketId)
    .where('clearedAt', 'is', null)
    .execute()
  return rows.sort((a, b) => a.id - b.id)
}

export async function markCleared(db: Db, id: number, clearedAt: number): Promise<void> {
  await db.updateTable('attentions').set({ clearedAt }).where('id', '=', id).execute()
}
