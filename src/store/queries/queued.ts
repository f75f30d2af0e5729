import type { Insertable, Selectable } from 'kysely'
import type { EvalId, ThreadId } from '../../domain/ids.ts'
import { compiledOnce, insertionInto } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

/** A Trigger that waits for an Eval, or is in the running one. */
export type Queued = Selectable<Tables['queued']>

const on = (db: Db, threadId: ThreadId) => db.selectFrom('queued').where('threadId', '=', threadId)

const insertRow = insertionInto('queued')

export async function insertQueued(db: Db, entry: Insertable<Tables['queued']>): Promise<void> {
  await insertRow(db, entry)
}

const selectOne = compiledOnce((db, { threadId }: { threadId: ThreadId }) => on(db, threadId).select('id').limit(1))

export async function hasQueued(db: Db, threadId: ThreadId): Promise<boolean> {
  return (await selectOne(db, { threadId })).length > 0
}

const selectAll = compiledOnce((db, { threadId }: { threadId: ThreadId }) => on(db, threadId).selectAll().orderBy('id'))

export function queuedOn(db: Db, threadId: ThreadId): Promise<Queued[]> {
  return selectAll(db, { threadId })
}

const selectNext = compiledOnce((db, { threadId, limit }: { threadId: ThreadId; limit: number }) =>
  on(db, threadId).selectAll().orderBy('explicit', 'desc').orderBy('id').limit(limit),
)

/** Explicit Triggers are picked first, so that a flood on their Thread does not keep them waiting. */
export async function nextQueued(db: Db, threadId: ThreadId, limit: number): Promise<Queued[]> {
  const entries = await selectNext(db, { threadId, limit })
  return entries.sort((a, b) => a.id - b.id)
}

export function queuedIn(db: Db, threadId: ThreadId, evalId: EvalId): Promise<Queued[]> {
  return on(db, threadId).selectAll().where('evalId', '=', evalId).orderBy('id').execute()
}

export function firstInLane(db: Db, lane: string): Promise<Queued | undefined> {
  return db.selectFrom('queued').selectAll().where('lane', '=', lane).orderBy('id').limit(1).executeTakeFirst()
}

export async function threadsWithQueued(db: Db): Promise<ThreadId[]> {
  const rows = await db.selectFrom('queued').select('threadId').distinct().execute()
  return rows.map((row) => row.threadId)
}

export async function updateQueued(
  db: Db,
  id: number,
  change: Partial<Pick<Queued, 'evalId' | 'attempts'>>,
): Promise<void> {
  await db.updateTable('queued').set(change).where('id', '=', id).execute()
}

const deleteRow = compiledOnce((db, { id }: { id: number }) => db.deleteFrom('queued').where('id', '=', id))

export async function deleteQueued(db: Db, id: number): Promise<void> {
  await deleteRow(db, { id })
}
