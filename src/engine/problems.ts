import type { Problem } from '../domain/problem.ts'
import { deleteProblem, saveProblem } from '../store/queries/problems.ts'
import type { Command } from './command.ts'

export async function raiseProblem(c: Command, problem: Omit<Problem, 'since'>): Promise<void> {
  await saveProblem(c.db, { ...problem, since: c.now })
  c.changed({ type: 'status' })
}

export async function clearProblem(c: Command, key: string): Promise<void> {
  if (await deleteProblem(c.db, key)) c.changed({ type: 'status' })
}
