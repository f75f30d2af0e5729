import type { TicketId } from '../../domain/ids.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

export type Checkpoint = Tables['checkpoints']

export async function putCheckpoint(db: Db, checkpoint: Checkpoint): Promise<void> {
  await db.deleteFrom('checkpoints').where('ticketId', '=', checkpoint.ticketId).execute()
  await db.insertInto('checkpoints').values(checkpoint).execute()
}

export async function findCheckpointId(db: Db, ticketId: TicketId): Promise<string | undefined> {
  return (await db.selectFrom('checkpoints').select('id').where('ticketId', '=', ticketId).executeTakeFirst())?.id
}

export function findCheckpoint(db: Db, ticketId: TicketId): Promise<Checkpoint | undefined> {
  return db.selectFrom('checkpoints').selectAll().where('ticketId', '=', ticketId).executeTakeFirst()
}

export async function deleteCheckpoint(db: Db, ticketId: TicketId, ids: string[]): Promise<void> {
  if (ids.length > 0)
    await db.deleteFrom('checkpoints').where('ticketId', '=', ticketId).where('id', 'in', ids).execute()
}
