import type { Selectable } from 'kysely'
import type { Happening, HistoryEntry } from '../../domain/history.ts'
import type { TicketId } from '../../domain/ids.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

export function historyEntryOf({ body, ...row }: Selectable<Tables['history']>): HistoryEntry {
  return { ...row, happening: JSON.parse(body) }
}

export async function insertHappening(db: Db, ticketId: TicketId, at: number, happening: Happening): Promise<void> {
  await db
    .insertInto('history')
    .values({ ticketId, at, body: JSON.stringify(happening) })
    .execute()
}

/** Oldest first. */
export async function latestHistory(db: Db, ticketId: TicketId, limit: number): Promise<HistoryEntry[]> {
  const rows = await db
    .selectFrom('history')
    .selectAll()
    .where('ticketId', '=', ticketId)
    .orderBy('id', 'desc')
    .limit(limit)
    .execute()
  return rows.reverse().map(historyEntryOf)
}
