import type { TicketId } from '../../domain/ids.ts'
import type { Diff, TranscriptEntry } from '../../domain/transcript.ts'
import type { Db } from '../store.ts'

const of = (db: Db, ticketId: TicketId) =>
  db.selectFrom('transcripts').select(['place', 'body']).where('ticketId', '=', ticketId)

/** Drops the oldest entries once the transcript is longer than `kept` characters. */
export async function appendTranscript(db: Db, ticketId: TicketId, entries: TranscriptEntry[], kept: number) {
  let place = (await of(db, ticketId).orderBy('place', 'desc').limit(1).executeTakeFirst())?.place ?? 0
  for (const entry of entries) {
    const body = JSON.stringify(entry)
    place += body.length
    await db.insertInto('transcripts').values({ ticketId, place, body }).execute()
  }
  if (place > kept)
    await db
      .deleteFrom('transcripts')
      .where('ticketId', '=', ticketId)
      .where('place', '<', place - kept)
      .execute()
}

/** Oldest first. With no `after`, the latest entries. */
export async function readTranscript(
  db: Db,
  ticketId: TicketId,
  after: number | undefined,
  limit: number,
): Promise<{ place: number; entry: TranscriptEntry }[]> {
  const rows =
    after === undefined
      ? (await of(db, ticketId).orderBy('place', 'desc').limit(limit).execute()).reverse()
      : await of(db, ticketId).where('place', '>', after).orderBy('place').limit(limit).execute()
  return rows.map(({ place, body }) => ({ place, entry: JSON.parse(body) }))
}

export async function saveDiff(db: Db, ticketId: TicketId, diff: Diff): Promise<void> {
  const body = JSON.stringify(diff)
  await db
    .insertInto('diffs')
    .values({ ticketId, body })
    .onConflict((conflict) => conflict.column('ticketId').doUpdateSet({ body }))
    .execute()
}

export async function findDiff(db: Db, ticketId: TicketId): Promise<Diff | undefined> {
  const row = await db.selectFrom('diffs').select('body').where('ticketId', '=', ticketId).executeTakeFirst()
  return row && JSON.parse(row.body)
}
