import type { Selectable } from 'kysely'
import type { AssignmentId, TicketId } from '../../domain/ids.ts'
import type { Assignment } from '../../domain/ticket.ts'
import { compiledOnce, insertionInto } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'
import { freeText } from './free-text.ts'

export function assignmentOf({ seq: _, followUp, ...row }: Selectable<Tables['assignments']>): Assignment {
  return { ...row, followUp: followUp === 1 }
}

const live = (db: Db) => db.selectFrom('assignments').selectAll().where('endedAt', 'is', null)

const insertRow = insertionInto('assignments')

export async function insertAssignment(db: Db, assignment: Assignment): Promise<void> {
  await insertRow(db, { ...assignment, followUp: assignment.followUp ? 1 : 0 })
}

export async function saveAssignment(
  db: Db,
  { id, followUp, state, node, startedAt, endedAt, cause }: Assignment,
): Promise<void> {
  await db
    .updateTable('assignments')
    .set({ followUp: followUp ? 1 : 0, state, node, startedAt, endedAt, cause: cause && freeText(cause) })
    .where('id', '=', id)
    .execute()
}

const selectById = compiledOnce((db, { id }: { id: AssignmentId }) =>
  db.selectFrom('assignments').selectAll().where('id', '=', id),
)

export async function findAssignment(db: Db, id: AssignmentId): Promise<Assignment | undefined> {
  const [row] = await selectById(db, { id })
  return row && assignmentOf(row)
}

const selectLive = compiledOnce((db, { ticketId }: { ticketId: TicketId }) => live(db).where('ticketId', '=', ticketId))

export async function liveAssignment(db: Db, ticketId: TicketId): Promise<Assignment | undefined> {
  const [row] = await selectLive(db, { ticketId })
  return row && assignmentOf(row)
}

export async function liveAssignmentsOn(db: Db, node: string): Promise<Assignment[]> {
  return (await live(db).where('node', '=', node).execute()).map(assignmentOf)
}

/** The first in line that this node may run: a Ticket stays on the node that has its directory, while that lives. */
export async function nextPending(db: Db, node: string): Promise<Assignment | undefined> {
  const row = await live(db)
    .where('state', '=', 'pending')
    .where((eb) =>
      eb('node', 'is', null).or('node', '=', node).or('node', 'not in', eb.selectFrom('nodes').select('nodes.id')),
    )
    .orderBy('followUp', 'desc')
    .orderBy('seq')
    .limit(1)
    .executeTakeFirst()
  return row && assignmentOf(row)
}
