import { z } from 'zod'
import type { HistoryEntry } from '../../domain/history.ts'
import type { TicketId } from '../../domain/ids.ts'
import type { Input } from '../../domain/input.ts'
import type { Assignment, Attention } from '../../domain/ticket.ts'
import type { Write } from '../../domain/write.ts'
import { assignmentOf } from '../queries/assignments.ts'
import { historyEntryOf } from '../queries/history.ts'
import { inputOf } from '../queries/inputs.ts'
import { writeOf } from '../queries/writes.ts'
import type { Db } from '../store.ts'
import { beyond, cursorAt, LAST, type Page, type Paging, positionIn } from './paging.ts'

export type TimelineRecord = { at: number; key: number } & (
  | { type: 'input'; input: Input }
  | { type: 'assignment'; assignment: Assignment }
  | { type: 'history'; happening: HistoryEntry['happening'] }
  | { type: 'attention'; attention: Attention }
  | { type: 'write'; write: Write }
)

/** The `at` and `key` last given from each table. */
const positions = z.partialRecord(
  z.enum(['input', 'assignment', 'history', 'attention', 'write']),
  z.tuple([z.int(), z.int()]),
)
type Positions = z.infer<typeof positions>
type Order = 'oldest' | 'newest'

/** Merges five tables, each read through its own index and from its own position. */
export async function timelineOf(
  db: Db,
  ticketId: TicketId,
  { limit, cursor, order }: Paging & { order: Order },
): Promise<Page<TimelineRecord>> {
  const reached = cursor ? positionIn(cursor, positions) : {}
  const streams = await streamsOf(db, ticketId, reached, order, limit + 1)
  // One command's records share a time, and then stand in the order of the streams: cause before effect.
  if (order === 'newest') streams.reverse()
  const sign = order === 'oldest' ? 1 : -1
  const items: TimelineRecord[] = []
  while (items.length < limit) {
    const [first] = streams.flatMap((stream) => stream[0] ?? []).sort((a, b) => sign * (a.at - b.at))
    if (!first) break
    streams.find((stream) => stream[0] === first)?.shift()
    items.push(first)
    reached[first.type] = [first.at, first.key]
  }
  return { items, next: streams.some((stream) => stream.length > 0) ? cursorAt(reached) : null }
}

function streamsOf(db: Db, ticketId: TicketId, reached: Positions, order: Order, limit: number) {
  const [side, direction, edge] = order === 'oldest' ? (['>', 'asc', 0] as const) : (['<', 'desc', LAST] as const)
  const after = (type: TimelineRecord['type']) => reached[type]?.[1] ?? edge

  const inputs = db.selectFrom('inputs').where('ticketId', '=', ticketId).where('id', side, after('input'))
  const assignments = db
    .selectFrom('assignments')
    .where('ticketId', '=', ticketId)
    .where('seq', side, after('assignment'))
  const history = db.selectFrom('history').where('ticketId', '=', ticketId).where('id', side, after('history'))
  const attentions = db.selectFrom('attentions').where('ticketId', '=', ticketId).where('id', side, after('attention'))
  const writes = db
    .selectFrom('writes')
    .where('ticketId', '=', ticketId)
    .where(beyond(['createdAt', 'seq'], side, reached.write ?? [edge, edge]))
    .orderBy('createdAt', direction)

  const read = async <Row>(query: { execute(): Promise<Row[]> }, recordOf: (row: Row) => TimelineRecord) =>
    (await query.execute()).map(recordOf)
  return Promise.all([
    read(inputs.selectAll().orderBy('id', direction).limit(limit), (row) => ({
      type: 'input',
      at: row.createdAt,
      key: row.id,
      input: inputOf(row),
    })),
    read(history.selectAll().orderBy('id', direction).limit(limit), (row) => ({
      type: 'history',
      at: row.at,
      key: row.id,
      happening: historyEntryOf(row).happening,
    })),
    read(attentions.selectAll().orderBy('id', direction).limit(limit), (row) => ({
      type: 'attention',
      at: row.createdAt,
      key: row.id,
      attention: row,
    })),
    read(writes.selectAll().orderBy('seq', direction).limit(limit), (row) => ({
      type: 'write',
      at: row.createdAt,
      key: row.seq,
      write: writeOf(row),
    })),
    read(assignments.selectAll().orderBy('seq', direction).limit(limit), (row) => ({
      type: 'assignment',
      at: row.createdAt,
      key: row.seq,
      assignment: assignmentOf(row),
    })),
  ])
}
