import { type ThreadId, threadIdOf, threadParts } from '../domain/ids.ts'
import { mandateStands, type Ticket } from '../domain/ticket.ts'
import type { Write, WriteResult } from '../domain/write.ts'
import { moveAttention, openAttentions } from '../store/queries/attentions.ts'
import { saveSubscription } from '../store/queries/subscriptions.ts'
import { markPushed } from '../store/queries/threads.ts'
import { triggersOn } from '../store/queries/triggers.ts'
import { advance, discardEval } from './batch.ts'
import type { Command } from './command.ts'
import { ownSubscriptions } from './outbox.ts'
import { notePullRequestState } from './pull-requests.ts'
import { noteThread } from './receive.ts'
import { deliverLate, routeQueuedTo } from './route.ts'

const EARLY_TRIGGERS = 100

/** A pull request, or the conversation that a question began, becomes one of the Ticket's own Threads. */
export async function bind(c: Command, write: Write, { thread, address, url }: WriteResult): Promise<void> {
  const { content, ticketId } = write
  if (!thread || !ticketId) return
  const ticket = await c.ticket(ticketId)
  const { source } = threadParts(write.channel.threadId)
  const threadId = threadIdOf(source, thread.key)
  if (content.type === 'pull-request') {
    await noteThread(c, source, thread)
    await markPushed(c.db, threadId)
    if (!learnPullRequest(ticket, content.branch, threadId, url ?? thread.url)) return
  } else {
    const question = (await openAttentions(c.db, ticketId)).find(({ kind }) => kind === 'question')
    if (!question || content.type !== 'message' || !content.text.endsWith(question.text)) return
    await noteThread(c, source, thread)
    await moveAttention(c.db, question.id, threadId)
  }
  await c.record(ticket, { type: 'bound', threadId })
  if (!mandateStands(ticket) || ticket.state !== 'open') return
  if (content.type === 'pull-request') ticket.ending = null
  if (!(await ownSubscriptions(c, ticket)).some((each) => each.threadId === threadId)) {
    const channel = address === undefined ? null : { threadId, address }
    await saveSubscription(c.db, { threadId, ticketId, role: 'bound', channel, chat: null, since: c.now })
    c.changed({ type: 'subscriptions' })
  }
  await catchUp(c, ticket, threadId, write.createdAt)
}

/** Answers whether the Ticket did not know it yet. */
function learnPullRequest(ticket: Ticket, branch: string, threadId: ThreadId, url?: string): boolean {
  let pullRequest = ticket.pullRequests.find((each) => each.branch === branch)
  if (!pullRequest) ticket.pullRequests.push((pullRequest = { branch, state: 'opening', at: 0 }))
  if (pullRequest.threadId === threadId) return false
  Object.assign(pullRequest, { state: 'open', threadId, url })
  return true
}

/** An event on the Thread can outrun the answer to the write that made it. */
async function catchUp(c: Command, ticket: Ticket, threadId: ThreadId, writtenAt: number): Promise<void> {
  await discardEval(c, threadId, 'Its Thread gained a Ticket.')
  await routeQueuedTo(c, ticket, threadId)
  for (const trigger of await triggersOn(c.db, threadId, EARLY_TRIGGERS)) {
    if (trigger.receivedAt >= writtenAt) await deliverLate(c, ticket, trigger)
    // The pull request that the Ticket started on may have merged while the push was on its way.
    else if (trigger.receivedAt >= ticket.createdAt) await notePullRequestState(c, ticket, trigger)
  }
  await advance(c, threadId)
}
