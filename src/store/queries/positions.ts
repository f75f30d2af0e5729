import { sql } from 'kysely'
import type { Json } from '../../domain/trigger.ts'
import type { Db } from '../store.ts'

export async function findPosition(db: Db, source: string, key: string): Promise<Json | undefined> {
  const query = db.selectFrom('positions').select('value').where('source', '=', source).where('key', '=', key)
  const row = await query.executeTakeFirst()
  return row && JSON.parse(row.value)
}

export async function positionsUnder(db: Db, source: string, prefix: string): Promise<Record<string, Json>> {
  const rows = await db
    .selectFrom('positions')
    .select(['key', 'value'])
    .where('source', '=', source)
    .where(sql<boolean>`substr(key, 1, length(${prefix})) = ${prefix}`)
    .execute()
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
