import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'

export type Node = Tables['nodes']

export async function saveNode(db: Db, node: Node): Promise<void> {
  await db
    .insertInto('nodes')
    .values(node)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(node))
    .execute()
}

export async function deleteNode(db: Db, id: string): Promise<void> {
  await db.deleteFrom('nodes').where('id', '=', id).execute()
}

export function listNodes(db: Db): Promise<Node[]> {
  return db.selectFrom('nodes').selectAll().orderBy('id').execute()
}

/** How many Assignments each node is running, whether or not it is listed. */
export async function workingByNode(db: Db): Promise<Map<string, number>> {
  const rows = await db
    .selectFrom('assignments')
    .select((eb) => ['node', eb.fn.countAll<number>().as('working')])
    .where('endedAt', 'is', null)
    .where('state', '=', 'running')
    .groupBy('node')
    .execute()
  return new Map(rows.map(({ node, working }) => [node ?? '', working]))
}
