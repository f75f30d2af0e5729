import type { ThreadId, TicketId, WriteId } from '../../domain/ids.ts'
import type { Write } from '../../domain/write.ts'
import type { Db } from '../store.ts'

export function writeOf(row: { body: string }): Write {
  return JSON.parse(row.body)
}

const UNSENT = ['pending', 'sending'] as const
const writes = (db: Db) => db.selectFrom('writes').select('body')

export async function insertWrite(db: Db, write: Write): Promise<void> {
  const { id, ticketId, state, createdAt } = write
  await db
    .insertInto('writes')
    .values({
      id,
      threadId: write.channel.threadId,
      ticketId,
      type: write.content.type,
      state,
      createdAt,
      body: JSON.stringify(write),
    })
    .execute()
}

export async function saveWrite(db: Db, write: Write): Promise<void> {
  await db
    .updateTable('writes')
    .set({ state: write.state, externalId: write.result?.externalId ?? null, body: JSON.stringify(write) })
    .where('id', '=', write.id)
    .execute()
}

export async function findWrite(db: Db, id: WriteId): Promise<Write | undefined> {
  const row = await writes(db).where('id', '=', id).executeTakeFirst()
  return row && writeOf(row)
}

/** Writes reach a Thread in the order in which they were made. */
export async function nextUnsent(db: Db, threadId: ThreadId): Promise<Write | undefined> {
  for (const state of UNSENT.toReversed()) {
    const row = await writes(db)
      .where('state', '=', state)
      .where('threadId', '=', threadId)
      .orderBy('seq')
      .limit(1)
      .executeTakeFirst()
    if (row) return writeOf(row)
  }
  return undefined
}

export async function unsentOf(db: Db, ticketId: TicketId): Promise<Write[]> {
  const rows = await db.selectFrom('writes').select(['state', 'body']).where('ticketId', '=', ticketId).execute()
  return rows.filter(({ state }) => state === 'pending' || state === 'sending').map(writeOf)
}

export async function threadsWithUnsent(db: Db): Promise<ThreadId[]> {
  const rows = await db.selectFrom('writes').select('threadId').distinct().where('state', 'in', UNSENT).execute()
  return rows.map((row) => row.threadId)
}

/** Oldest first. */
export async function latestWritesOf(db: Db, ticketId: TicketId, limit: number): Promise<Write[]> {
  const rows = await writes(db)
    .where('ticketId', '=', ticketId)
    .orderBy('createdAt', 'desc')
    .orderBy('seq', 'desc')
    .limit(limit)
    .execute()
  return rows.reverse().map(writeOf)
}

/** Oldest first. */
export async function latestWritesOn(db: Db, threadId: ThreadId, limit: number): Promise<Write[]> {
  return (await writes(db).where('threadId', '=', threadId).orderBy('seq', 'desc').limit(limit).execute())
    .reverse()
    .map(writeOf)
}

export async function authorsOf(db: Db, externalId: string): Promise<TicketId[]> {
  const rows = await db.selectFrom('writes').select('ticketId').where('externalId', '=', externalId).execute()
  return rows.flatMap((row) => row.ticketId ?? [])
}

export async function countMessagesSince(db: Db, ticketId: TicketId, since: number): Promise<number> {
  const { count } = await db
    .selectFrom('writes')
    .select((eb) => eb.fn.countAll<number>().as('count'))
    .where('ticketId', '=', ticketId)
    .where('createdAt', '>', since)
    .where('type', 'in', ['message', 'tool'])
    .executeTakeFirstOrThrow()
  return count
}
