import type { ThreadId, TicketId, WriteId } from '../../domain/ids.ts'
import type { Write } from '../../domain/write.ts'
import { compiledOnce, insertionInto } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'
import { tallyReply } from './tallies.ts'

export function writeOf(row: { body: string }): Write {
  return JSON.parse(row.body)
}

const UNSENT = ['pending', 'sending'] as const
const writes = (db: Db) => db.selectFrom('writes').select('body')

const insertRow = insertionInto('writes')

export async function insertWrite(db: Db, write: Write): Promise<void> {
  const { id, channel, ticketId, content, state, createdAt } = write
  const body = JSON.stringify(write)
  if (ticketId && content.type === 'message') await tallyReply(db, ticketId, createdAt)
  await insertRow(db, { id, threadId: channel.threadId, ticketId, type: content.type, state, createdAt, body })
}

const updateRow = compiledOnce(
  (db, { id, ...columns }: Pick<Tables['writes'], 'id' | 'state' | 'externalId' | 'body'>) =>
    db.updateTable('writes').set(columns).where('id', '=', id),
)

export async function saveWrite(db: Db, write: Write): Promise<void> {
  const { id, state, result } = write
  await updateRow(db, { id, state, externalId: result?.externalId ?? null, body: JSON.stringify(write) })
}

const selectById = compiledOnce((db, { id }: { id: WriteId }) => writes(db).where('id', '=', id))

export async function findWrite(db: Db, id: WriteId): Promise<Write | undefined> {
  const [row] = await selectById(db, { id })
  return row && writeOf(row)
}

const selectFirst = compiledOnce((db, { state, threadId }: Pick<Tables['writes'], 'state' | 'threadId'>) =>
  writes(db).where('state', '=', state).where('threadId', '=', threadId).orderBy('seq').limit(1),
)

/** Writes reach a Thread in the order in which they were made. */
export async function nextUnsent(db: Db, threadId: ThreadId): Promise<Write | undefined> {
  for (const state of UNSENT.toReversed()) {
    const [row] = await selectFirst(db, { state, threadId })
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
