import type { Insertable } from 'kysely'
import type { ThreadId, TriggerId } from '../../domain/ids.ts'
import { chatOf } from '../../domain/subscription.ts'
import type { Actor, Trigger } from '../../domain/trigger.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

/** All that is kept of an event that its Source filtered. */
export interface Filtered {
  id: TriggerId
  source: string
  eventId: string
  reason: string
  url?: string
  actor?: Actor
  at: number
}

export function triggerOf(row: { seq: number; body: string }): Trigger {
  return Object.assign(JSON.parse(row.body), { seq: row.seq })
}

const triggers = (db: Db) => db.selectFrom('triggers').select(['seq', 'body'])

const insertUnlessStored = compiledOnce((db, row: Insertable<Tables['triggers']>) =>
  db
    .insertInto('triggers')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doNothing())
    .returning('seq'),
)

/** Answers nothing when the Trigger is already stored. */
export async function insertTrigger(db: Db, trigger: Omit<Trigger, 'seq'>): Promise<Trigger | undefined> {
  const [threadId, ...others] = trigger.threadIds
  const { id, receivedAt } = trigger
  const [row] = await insertUnlessStored(db, {
    id,
    threadId,
    chat: chatOf(trigger),
    receivedAt,
    body: JSON.stringify(trigger),
  })
  if (!row) return undefined
  for (const other of others) {
    await db.insertInto('correlations').values({ threadId: other, triggerSeq: row.seq, primaryId: threadId }).execute()
  }
  return { ...trigger, seq: row.seq }
}

const selectById = compiledOnce((db, { id }: { id: TriggerId }) => triggers(db).where('id', '=', id))

export async function findTrigger(db: Db, id: TriggerId): Promise<Trigger | undefined> {
  const [row] = await selectById(db, { id })
  return row && triggerOf(row)
}

/** For an id that another record holds. */
export async function getTrigger(db: Db, id: TriggerId): Promise<Trigger> {
  const trigger = await findTrigger(db, id)
  if (!trigger) throw new Error(`Trigger ${id} is missing from the database`)
  return trigger
}

/** The latest Triggers that lie on a Thread and arrived before the `seq` given, oldest first. */
export async function triggersOn(
  db: Db,
  threadId: ThreadId,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
): Promise<Trigger[]> {
  const primary = await triggers(db)
    .where('threadId', '=', threadId)
    .where('seq', '<', before)
    .orderBy('seq', 'desc')
    .limit(limit)
    .execute()
  const correlated = await db
    .selectFrom('correlations')
    .innerJoin('triggers', 'seq', 'triggerSeq')
    .select(['seq', 'body'])
    .where('correlations.threadId', '=', threadId)
    .where('triggerSeq', '<', before)
    .orderBy('triggerSeq', 'desc')
    .limit(limit)
    .execute()
  return [...primary, ...correlated]
    .sort((a, b) => a.seq - b.seq)
    .slice(-limit)
    .map(triggerOf)
}

const insertUnlessFiltered = compiledOnce((db, row: Tables['filtered']) =>
  db
    .insertInto('filtered')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doNothing()),
)

export async function insertFiltered(db: Db, filtered: Filtered): Promise<void> {
  const { id, source, at } = filtered
  await insertUnlessFiltered(db, { id, source, at, body: JSON.stringify(filtered) })
}

export async function findFiltered(db: Db, id: TriggerId): Promise<Filtered | undefined> {
  const row = await db.selectFrom('filtered').select('body').where('id', '=', id).executeTakeFirst()
  return row && JSON.parse(row.body)
}
