import type { Ticket } from '../../domain/ticket.ts'
import type { Db } from '../store.ts'

/** `saveTicket` leaves this column alone, as it is unique and changes only when a request is recalled. */
export async function saveFounder(db: Db, { id, triggerId }: Ticket): Promise<void> {
  await db.updateTable('tickets').set({ triggerId }).where('id', '=', id).execute()
}
