import type { Problem } from '../../domain/problem.ts'
import type { Db } from '../store.ts'

export function listProblems(db: Db): Promise<Problem[]> {
  return db.selectFrom('problems').selectAll().orderBy('since').execute()
}

/** A problem that goes on keeps the time at which it began. */
export async function saveProblem(db: Db, problem: Problem): Promise<void> {
  await db
    .insertInto('problems')
    .values(problem)
    .onConflict((conflict) => conflict.column('key').doUpdateSet({ message: problem.message, fix: problem.fix }))
    .execute()
}

export async function deleteProblem(db: Db, key: string): Promise<boolean> {
  const { numDeletedRows } = await db.deleteFrom('problems').where('key', '=', key).executeTakeFirstOrThrow()
  return numDeletedRows > 0
}
