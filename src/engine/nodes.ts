import { nodeProblemKey } from '../domain/problem.ts'
import { liveAssignmentsOn } from '../store/queries/assignments.ts'
import { deleteNode, type Node, saveNode } from '../store/queries/nodes.ts'
import { deleteProblem, listProblems } from '../store/queries/problems.ts'
import { interruptAssignment } from './assignments.ts'
import type { Command } from './command.ts'

/** For a node that starts, as whatever it was running died with it. */
export async function recoverNode(c: Command, node: string, cause = 'The service was restarted.'): Promise<void> {
  for (const { id } of await liveAssignmentsOn(c.db, node)) await interruptAssignment(c, id, { type: 'system', cause })
}

export async function nodeJoined(c: Command, node: Node): Promise<void> {
  await saveNode(c.db, node)
  c.changed({ type: 'status' })
}

/** Its Assignments are replaced, so nothing that it sends for them counts, and any node may run its Tickets. */
export async function nodeLeft(c: Command, node: string): Promise<void> {
  await deleteNode(c.db, node)
  await recoverNode(c, node, `The node ${node} left.`)
  for (const { key } of await listProblems(c.db))
    if (key.startsWith(nodeProblemKey(node, ''))) await deleteProblem(c.db, key)
  c.changed({ type: 'assignments' })
  c.changed({ type: 'status' })
}
