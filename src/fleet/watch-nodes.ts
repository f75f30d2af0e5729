import type { Context } from '../context.ts'
import { listNodes, workingByNode } from '../store/queries/nodes.ts'
import { pause } from '../support/backoff.ts'
import type { NodeSession } from './node-session.ts'
import { aliveLock, type Presence } from './presence.ts'

const ROUND_MS = 2000
/** When PostgreSQL restarts every node loses its lock, and needs a moment to take it again. */
const ROUNDS_BEFORE_GONE = 3

/** Frees the Tickets of a node whose lock nobody holds any more, for any other node to take over. */
export async function watchNodes(context: Context, presence: Presence, signal: AbortSignal): Promise<void> {
  let absences = new Map<string, number>()
  while (!signal.aborted) {
    absences = await round(context, presence.session, absences).catch(() => new Map())
    await pause(ROUND_MS, signal)
  }
}

async function round(
  { store, engine, log }: Context,
  session: NodeSession,
  before: Map<string, number>,
): Promise<Map<string, number>> {
  const known = [...(await listNodes(store.db)).map(({ id }) => id), ...(await workingByNode(store.db)).keys()]
  const absences = new Map<string, number>()
  for (const node of new Set(known)) {
    // Holding its lock keeps the node from coming back in the middle of this.
    if (!(await session.tryLock(aliveLock(node)))) continue
    try {
      const rounds = (before.get(node) ?? 0) + 1
      absences.set(node, rounds)
      if (rounds < ROUNDS_BEFORE_GONE) continue
      log.warn({ node }, 'A node is gone, and its Tickets are free to move')
      await engine.nodeLeft(node)
    } finally {
      await session.unlock(aliveLock(node))
    }
  }
  return absences
}
