import type { Eval } from '../../domain/decision.ts'
import type { EvalId, ThreadId } from '../../domain/ids.ts'
import type { Usage } from '../../domain/usage.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import { freeText } from './free-text.ts'

const running = (db: Db) => db.selectFrom('evals').selectAll().where('endedAt', 'is', null)

export async function insertEval(db: Db, evaluation: Eval): Promise<void> {
  await db.insertInto('evals').values(evaluation).execute()
}

export function findEval(db: Db, id: EvalId): Promise<Eval | undefined> {
  return db.selectFrom('evals').selectAll().where('id', '=', id).executeTakeFirst()
}

const selectRunning = compiledOnce((db, { threadId }: { threadId: ThreadId }) =>
  running(db).where('threadId', '=', threadId),
)

export async function runningEval(db: Db, threadId: ThreadId): Promise<Eval | undefined> {
  const [evaluation] = await selectRunning(db, { threadId })
  return evaluation
}

export function runningEvals(db: Db): Promise<Eval[]> {
  return running(db).execute()
}

/** Whatever is still queued in it waits for the next one. */
export async function endEval(db: Db, evaluation: Eval, end: Pick<Eval, 'state' | 'error' | 'endedAt'>): Promise<void> {
  const { id, threadId } = evaluation
  const row = { ...end, error: end.error && freeText(end.error) }
  await db.updateTable('evals').set(row).where('id', '=', id).execute()
  await db
    .updateTable('queued')
    .set({ evalId: null })
    .where('threadId', '=', threadId)
    .where('evalId', '=', id)
    .execute()
}

export async function addEvalUsage(db: Db, id: EvalId, usage: Usage): Promise<void> {
  await db
    .updateTable('evals')
    .set((eb) => ({
      input: eb('input', '+', usage.input),
      cached: eb('cached', '+', usage.cached),
      output: eb('output', '+', usage.output),
    }))
    .where('id', '=', id)
    .execute()
}
