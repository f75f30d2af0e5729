import type { Insertable, Selectable } from 'kysely'
import type { ThreadId, TicketId, TriggerId } from '../../domain/ids.ts'
import type { Input, InputContent, Standing, Wake } from '../../domain/input.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'
import { freeText } from './free-text.ts'

type State = Input['state']

export function inputOf(row: Selectable<Tables['inputs']>): Input {
  const { id, ticketId, state, wake, handBackReason, createdAt } = row
  return { ...JSON.parse(row.body), id, ticketId, state, wake, handBackReason, createdAt, repeated: row.repeated === 1 }
}

const of = (db: Db, ticketId: TicketId) => db.selectFrom('inputs').selectAll('inputs').where('ticketId', '=', ticketId)

const seqOf = (db: Db, id: TriggerId | null) => db.selectFrom('triggers').select('seq').where('id', '=', id)

type NewRow = Omit<Insertable<Tables['inputs']>, 'triggerSeq'> & { triggerId: TriggerId | null }

const insertRow = compiledOnce((db, { triggerId, ...row }: NewRow) =>
  db.insertInto('inputs').values({ ...row, triggerSeq: seqOf(db, triggerId) }),
)

export async function insertInput(
  db: Db,
  ticketId: TicketId,
  content: InputContent,
  { wake, ...standing }: Standing,
  createdAt: number,
): Promise<void> {
  const triggerId = content.kind === 'trigger' ? content.triggerId : null
  const body = JSON.stringify({ content, ...standing })
  await insertRow(db, { ticketId, triggerId, state: 'unread', wake, createdAt, body })
}

const selectOfTrigger = compiledOnce((db, { triggerId }: { triggerId: TriggerId }) =>
  db.selectFrom('inputs').selectAll().where('triggerSeq', '=', seqOf(db, triggerId)),
)

export async function inputsOfTrigger(db: Db, triggerId: TriggerId): Promise<Input[]> {
  return (await selectOfTrigger(db, { triggerId })).map(inputOf)
}

export async function inputsIn(db: Db, ticketId: TicketId, states: State[]): Promise<Input[]> {
  return (await of(db, ticketId).where('state', 'in', states).execute()).map(inputOf).sort((a, b) => a.id - b.id)
}

export async function unreadInputs(db: Db, ticketId: TicketId, wake: Wake, limit: number): Promise<Input[]> {
  return (
    await of(db, ticketId).where('state', '=', 'unread').where('wake', '=', wake).orderBy('id').limit(limit).execute()
  ).map(inputOf)
}

/** The Inputs whose Trigger has this primary Thread. */
export async function inputsFrom(db: Db, ticketId: TicketId, threadId: ThreadId): Promise<Input[]> {
  const query = of(db, ticketId).innerJoin('triggers', 'seq', 'triggerSeq').where('threadId', '=', threadId)
  return (await query.orderBy('inputs.id').execute()).map(inputOf)
}

/** Oldest first. */
export async function latestInputs(db: Db, ticketId: TicketId, limit: number): Promise<Input[]> {
  return (await of(db, ticketId).orderBy('id', 'desc').limit(limit).execute()).reverse().map(inputOf)
}

const STARTING_WAKES = ['steer', 'turn', 'awaited', 'slow'] as const

const probeWakes = compiledOnce((db, { ticketId }: { ticketId: TicketId }) => {
  const unread = of(db, ticketId).where('state', '=', 'unread')
  return db.selectNoFrom((eb) => STARTING_WAKES.map((wake) => eb.exists(unread.where('wake', '=', wake)).as(wake)))
})

/** One probe of the index for each kind that can start a turn, however many Inputs are unread. */
export async function unreadWakes(db: Db, ticketId: TicketId): Promise<Set<Wake>> {
  const [found] = await probeWakes(db, { ticketId })
  return new Set(STARTING_WAKES.filter((wake) => found?.[wake]))
}

export async function setInputState(db: Db, id: number, state: State, reason?: string): Promise<void> {
  const handBackReason = reason && freeText(reason)
  await db.updateTable('inputs').set({ state, handBackReason }).where('id', '=', id).execute()
}

/** Answers how many moved. One that goes back to `unread` may already be in the Session, and is marked so. */
export async function moveInputs(db: Db, ticketId: TicketId, from: State[], to: State): Promise<number> {
  const { numUpdatedRows } = await db
    .updateTable('inputs')
    .set({ state: to, repeated: to === 'unread' ? 1 : undefined })
    .where('ticketId', '=', ticketId)
    .where('state', 'in', from)
    .executeTakeFirstOrThrow()
  return Number(numUpdatedRows)
}

export async function deleteInput(db: Db, id: number): Promise<void> {
  await db.deleteFrom('inputs').where('id', '=', id).execute()
}
