import type { ThreadId } from '../../domain/ids.ts'
import type { Thread, Trigger } from '../../domain/trigger.ts'
import type { Write } from '../../domain/write.ts'
import { type Filtered, triggersOn } from '../queries/triggers.ts'
import { writeOf } from '../queries/writes.ts'
import type { Db } from '../store.ts'
import { beyond, mapPage, type Page, pageOf, type Paging, seqIn, timeAndIdIn } from './paging.ts'

/** The last active first. */
export async function listThreads(db: Db, { limit, cursor }: Paging): Promise<Page<Thread>> {
  const rows = await db
    .selectFrom('threads')
    .select(['id', 'source', 'title', 'url', 'lastAt'])
    .where(beyond(['lastAt', 'id'], '<', timeAndIdIn(cursor)))
    .orderBy('lastAt', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute()
  return pageOf(rows, limit, (row) => [row.lastAt, row.id])
}

/** Newest first. */
export async function listTriggersOn(db: Db, threadId: ThreadId, { limit, cursor }: Paging): Promise<Page<Trigger>> {
  const triggers = await triggersOn(db, threadId, limit + 1, seqIn(cursor))
  return pageOf(triggers.reverse(), limit, (trigger) => trigger.seq)
}

/** Newest first. */
export async function listWritesOn(db: Db, threadId: ThreadId, { limit, cursor }: Paging): Promise<Page<Write>> {
  const rows = await db
    .selectFrom('writes')
    .select(['seq', 'body'])
    .where('threadId', '=', threadId)
    .where('seq', '<', seqIn(cursor))
    .orderBy('seq', 'desc')
    .limit(limit + 1)
    .execute()
  return mapPage(
    pageOf(rows, limit, (row) => row.seq),
    writeOf,
  )
}

/** Newest first. */
export async function listFiltered(db: Db, source: string, { limit, cursor }: Paging): Promise<Page<Filtered>> {
  const rows = await db
    .selectFrom('filtered')
    .select(['id', 'at', 'body'])
    .where('source', '=', source)
    .where(beyond(['at', 'id'], '<', timeAndIdIn(cursor)))
    .orderBy('at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute()
  return mapPage(
    pageOf(rows, limit, (row) => [row.at, row.id]),
    (row): Filtered => JSON.parse(row.body),
  )
}
