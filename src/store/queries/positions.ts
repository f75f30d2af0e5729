import type { Json } from '../../domain/trigger.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'

const LAST_CHARACTER = '\u{10ffff}'

const selectRange = compiledOnce((db, { source, from, to }: Record<'source' | 'from' | 'to', string>) =>
  db
    .selectFrom('positions')
    .select(['key', 'value'])
    .where('source', '=', source)
    .where('key', '>=', from)
    .where('key', '<=', to),
)

export async function findPosition(db: Db, source: string, key: string): Promise<Json | undefined> {
  const [row] = await selectRange(db, { source, from: key, to: key })
  return row && JSON.parse(row.value)
}

export async function positionsUnder(db: Db, source: string, prefix: string): Promise<Record<string, Json>> {
  const rows = await selectRange(db, { source, from: prefix, to: prefix + LAST_CHARACTER })
  return Object.fromEntries(rows.map((row) => [row.key, JSON.parse(row.value)]))
}

/** `null` deletes a position. */
export async function savePositions(db: Db, source: string, positions: Record<string, Json>): Promise<void> {
  for (const [key, position] of Object.entries(positions)) {
    if (position === null) {
      await db.deleteFrom('positions').where('source', '=', source).where('key', '=', key).execute()
      continue
    }
    const value = JSON.stringify(position)
    await db
      .insertInto('positions')
      .values({ source, key, value })
      .onConflict((conflict) => conflict.columns(['source', 'key']).doUpdateSet({ value }))
      .execute()
  }
}
