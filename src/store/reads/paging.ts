import { sql } from 'kysely'
import { z } from 'zod'
import { Refusal } from '../../domain/problem.ts'

export interface Paging {
  limit: number
  cursor?: string
}

export interface Page<Item> {
  items: Item[]
  next: string | null
}

export const LAST = Number.MAX_SAFE_INTEGER

const bySeq = z.int().default(LAST)
const byTimeAndSeq = z.tuple([z.int(), z.int()]).default([LAST, LAST])
const byTimeAndId = z.tuple([z.int(), z.string().regex(/^[^\0]*$/)]).default([LAST, ''])

/** A cursor is the sort key of the last row given, so a page costs the same however far down it lies. */
export function positionIn<Position>(cursor: string | undefined, schema: z.ZodType<Position>): Position {
  try {
    return schema.parse(cursor ? JSON.parse(Buffer.from(cursor, 'base64url').toString()) : undefined)
  } catch {
    throw new Refusal('invalid', 'cursor: Give the `next` of an earlier page of this list')
  }
}

export const seqIn = (cursor?: string) => positionIn(cursor, bySeq)
export const timeAndSeqIn = (cursor?: string) => positionIn(cursor, byTimeAndSeq)
export const timeAndIdIn = (cursor?: string) => positionIn(cursor, byTimeAndId)

export function cursorAt(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url')
}

/** Compares as a row, which both databases answer from an index on the columns. */
export function beyond(columns: string[], side: '<' | '>' | '>=', position: unknown[]) {
  return sql<boolean>`(${sql.join(columns.map((column) => sql.ref(column)))}) ${sql.raw(side)} (${sql.join(position)})`
}

/** `rows` were read with a limit of one more, which tells whether a page follows. */
export function pageOf<Row>(rows: Row[], limit: number, positionOf: (row: Row) => unknown): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined
  return { items: rows.slice(0, limit), next: last === undefined ? null : cursorAt(positionOf(last)) }
}

export function mapPage<Row, Item>({ items, next }: Page<Row>, itemOf: (row: Row) => Item): Page<Item> {
  return { items: items.map((row) => itemOf(row)), next }
}
