import type { Problem } from '../../domain/problem.ts'
import type { Db } from '../store.ts'
import { freeText } from './free-text.ts'

export function listProblems(db: Db): Promise<Problem[]> {
  return db.selectFrom('problems').selectAll().orderBy('since').execute()
}

/** A problem that goes on keeps the time at which it began. */
export async function saveProblem(db: Db, problem: Problem): Promise<void> {
  const words = { message: freeText(problem.message), fix: freeText(problem.fix) }
  await db
    .insertInto('problems')
    .values({ ...problem, ...words })
    .onConflict((conflict) => conflict.column('key').doUpdateSet(words))
    .execute()
}

export async function deleteProblem(db: Db, key: string): Promise<boolean> {
  const { numDeletedRows } = await db.deleteFrom('problems').where('key', '=', key).executeTakeFirstOrThrow()
  return numDeletedRows > 0
}
