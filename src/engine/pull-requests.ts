import { type PullRequest, pullRequestOutcome, type Ticket } from '../domain/ticket.ts'
import type { Trigger } from '../domain/trigger.ts'
import { clearAttentions } from './attention.ts'
import type { Command } from './command.ts'

/** An ended Ticket keeps track as well, so that on resume it knows where its commits go. */
export async function notePullRequestState(
  c: Command,
  ticket: Ticket,
  { signal, threadIds, at }: Trigger,
): Promise<void> {
  if (signal?.type !== 'pull-request') return
  const pullRequest = ticket.pullRequests.find(({ threadId }) => threadId === threadIds[0])
  if (!pullRequest || isStale(pullRequest, signal.state, at)) return
  const changed = pullRequest.state !== signal.state
  pullRequest.state = signal.state
  pullRequest.at = at
  c.touch(ticket)
  if (!changed || ticket.state === 'ended') return

  ticket.ending = pullRequestOutcome(ticket)
  if (!ticket.ending) return
  // Whatever the Ticket was waiting to hear, the merge or the closing has settled it.
  await clearAttentions(c, ticket, () => true)
  ticket.report = 'waiting'
  ticket.unattendedTurns = 0
}

/** Events come out of order, but a merge is final. */
function isStale(known: PullRequest, state: PullRequest['state'], at: number): boolean {
  return known.state === 'merged' || (state !== 'merged' && at < known.at)
}
