import { type Selectable, sql } from 'kysely'
import type { ThreadId, TicketId, TriggerId } from '../../domain/ids.ts'
import type { Input, InputContent, Standing, Wake } from '../../domain/input.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

type State = Input['state']

export function inputOf(row: Selectable<Tables['inputs']>): Input {
  const { id, ticketId, state, wake, handBackReason, createdAt } = row
  return { ...JSON.parse(row.body), id, ticketId, state, wake, handBackReason, createdAt, repeated: row.repeated === 1 }
}

const of = (db: Db, ticketId: TicketId) => db.selectFrom('inputs').selectAll('inputs').where('ticketId', '=', ticketId)

export async function insertInput(
  db: Db,
  ticketId: TicketId,
  content: InputContent,
  { wake, ...standing }: Standing,
  createdAt: number,
): Promise<void> {
  const triggerId = content.kind === 'trigger' ? content.triggerId : null
  const body = JSON.stringify({ content, ...standing })
  await db.insertInto('inputs').values({ ticketId, triggerId, state: 'unread', wake, createdAt, body }).execute()
}

export async function inputsOfTrigger(db: Db, triggerId: TriggerId): Promise<Input[]> {
  return (await db.selectFrom('inputs').selectAll().where('triggerId', '=', triggerId).execute()).map(inputOf)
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
  const query = of(db, ticketId).innerJoin('triggers', 'triggers.id', 'triggerId').where('threadId', '=', threadId)
  return (await query.orderBy('inputs.id').execute()).map(inputOf)
}

/** Oldest first. */
export async function latestInputs(db: Db, ticketId: TicketId, limit: number): Promise<Input[]> {
  return (await of(db, ticketId).orderBy('id', 'desc').limit(limit).execute()).reverse().map(inputOf)
}

/** One probe of the index for each kind that can start a turn, however many Inputs are unread. */
export async function unreadWakes(db: Db, ticketId: TicketId): Promise<Set<Wake>> {
  const { rows } = await sql<{ wake: Wake }>`
    with kinds (wake) as (values ('steer'), ('turn'), ('awaited'), ('slow'))
    select wake from kinds where exists (
      select 1 from inputs where "ticketId" = ${ticketId} and state = 'unread' and inputs.wake = kinds.wake
    )`.execute(db)
  return new Set(rows.map((row) => row.wake))
}

export async function setInputState(db: Db, id: number, state: State, handBackReason?: string): Promise<void> {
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
