import { sql } from 'kysely'
import type { ThreadId } from '../../domain/ids.ts'
import type { Thread } from '../../domain/trigger.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import { freeText } from './free-text.ts'

const upsertThread = compiledOnce((db, thread: Thread) =>
  db
    .insertInto('threads')
    .values(thread)
    .onConflict((conflict) =>
      conflict.column('id').doUpdateSet({
        lastAt: thread.lastAt,
        title: sql`coalesce(excluded.title, threads.title)`,
        url: sql`coalesce(excluded.url, threads.url)`,
      }),
    ),
)

/** A title or address that is not given stays as it was. */
export async function touchThread(db: Db, thread: Thread): Promise<void> {
  await upsertThread(db, thread)
}

const selectById = compiledOnce((db, { id }: { id: ThreadId }) =>
  db.selectFrom('threads').select(['id', 'source', 'title', 'url', 'lastAt']).where('id', '=', id),
)

export async function findThread(db: Db, id: ThreadId): Promise<Thread | undefined> {
  const [row] = await selectById(db, { id })
  return row
}

const setTitle = compiledOnce((db, { id, title }: { id: ThreadId; title: string }) =>
  db.updateTable('threads').set({ title }).where('id', '=', id).where('title', 'is', null),
)

/** For a Thread that its Source gave no title. */
export async function nameThread(db: Db, id: ThreadId, title: string): Promise<void> {
  await setTitle(db, { id, title: freeText(title) })
}

/** Kept on the Thread, as it must outlast the Ticket's Subscription and Mandate. */
export async function markPushed(db: Db, id: ThreadId): Promise<void> {
  await db.updateTable('threads').set({ pushed: 1 }).where('id', '=', id).execute()
}

const selectPushed = compiledOnce((db, { id }: { id: ThreadId }) =>
  db.selectFrom('threads').select('pushed').where('id', '=', id),
)

export async function wasPushed(db: Db, id: ThreadId): Promise<boolean> {
  const [row] = await selectPushed(db, { id })
  return row?.pushed === 1
}

const RECENT_LINKS = 200

/** The Threads that lately shared a Trigger with this one, the most recent first. */
export async function correlatedThreads(db: Db, id: ThreadId): Promise<ThreadId[]> {
  const links = db
    .selectFrom('correlations')
    .select(['threadId', 'primaryId'])
    .orderBy('triggerSeq', 'desc')
    .limit(RECENT_LINKS)
  const asPrimary = await links.where('primaryId', '=', id).execute()
  const asOther = await links.where('threadId', '=', id).execute()
  return [...new Set([...asOther.map((link) => link.primaryId), ...asPrimary.map((link) => link.threadId)])]
}
