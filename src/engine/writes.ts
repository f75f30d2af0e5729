import { type ThreadId, threadIdOf, threadParts, type TicketId, type WriteId } from '../domain/ids.ts'
import { mandateStands, pullRequestOutcome, type Ticket } from '../domain/ticket.ts'
import type { Channel } from '../domain/trigger.ts'
import type { Write, WriteResult } from '../domain/write.ts'
import { saveSubscription } from '../store/queries/subscriptions.ts'
import { markPushed } from '../store/queries/threads.ts'
import { triggersOn } from '../store/queries/triggers.ts'
import { findWrite, nextUnsent, saveWrite } from '../store/queries/writes.ts'
import { raiseAttention } from './attention.ts'
import { advance, discardEval } from './batch.ts'
import type { Command } from './command.ts'
import { ownSubscriptions, queueWrite, writeChanged } from './outbox.ts'
import { notePullRequestState } from './pull-requests.ts'
import { noteThread } from './receive.ts'
import { deliverLate, routeQueuedTo } from './route.ts'

/** No platform asks for a longer pause, so a later time means that the clock was set back. */
const LONGEST_WAIT_MS = 3_600_000
const EARLY_TRIGGERS = 100

/** Records the Thread's next write as being sent, before it is. More than one attempt means it may have arrived. */
export async function beginWrite(c: Command, threadId: ThreadId): Promise<(Write & { cutShort: boolean }) | undefined> {
  const next = c.paused ? undefined : await nextUnsent(c.db, threadId)
  if (!next) return undefined
  if (next.retryAt !== null && next.retryAt > c.now && next.retryAt <= c.now + LONGEST_WAIT_MS) {
    await c.enqueue({ kind: 'write', key: threadId, runAt: next.retryAt })
    return undefined
  }
  const cutShort = next.state === 'sending' && next.retryAt === null
  return { ...(await update(c, next, { state: 'sending', attempts: next.attempts + 1, retryAt: null })), cutShort }
}

export async function writeSent(c: Command, id: WriteId, result: WriteResult): Promise<void> {
  const write = await findWrite(c.db, id)
  if (!write || write.state === 'sent') return
  await update(c, write, { state: 'sent', result, error: null })
  if (write.ticketId && write.content.type === 'pull-request') {
    await bind(c, await c.ticket(write.ticketId), write, write.content.branch, result)
  }
}

/** It keeps its place in line, and the next `beginWrite` sets the time for another attempt. */
export async function writeDelayed(c: Command, id: WriteId, error: string, afterMs: number): Promise<void> {
  const write = await findWrite(c.db, id)
  if (write?.state === 'sending') await update(c, write, { error, retryAt: c.now + Math.min(afterMs, LONGEST_WAIT_MS) })
}

/** It is recorded and shown, and blocks nothing else. */
export async function writeRejected(c: Command, id: WriteId, error: string): Promise<void> {
  const write = await findWrite(c.db, id)
  if (write?.state !== 'sending') return
  await update(c, write, { state: 'failed', error })
  const { content, ticketId } = write
  if (!ticketId || content.type !== 'pull-request') return
  const ticket = await c.ticket(ticketId)
  const opening = ticket.pullRequests.find(({ branch, state }) => branch === content.branch && state === 'opening')
  if (!opening || ticket.state !== 'open') return
  ticket.pullRequests = ticket.pullRequests.filter((each) => each !== opening)
  ticket.ending ??= pullRequestOutcome(ticket)
  await raiseAttention(c, ticket, 'undelivered', `The pull request could not be opened: ${error}`)
}

async function update(c: Command, write: Write, change: Partial<Write>): Promise<Write> {
  const updated = { ...write, ...change }
  await saveWrite(c.db, updated)
  writeChanged(c, updated)
  return updated
}

/** The pull request becomes one of the Ticket's own Threads. */
async function bind(
  c: Command,
  ticket: Ticket,
  write: Write,
  branch: string,
  { thread, address, url }: WriteResult,
): Promise<void> {
  if (!thread) return
  const { source } = threadParts(write.channel.threadId)
  const threadId = threadIdOf(source, thread.key)
  await noteThread(c, source, thread)
  await markPushed(c.db, threadId)

  let pullRequest = ticket.pullRequests.find((each) => each.branch === branch)
  if (!pullRequest) ticket.pullRequests.push((pullRequest = { branch, state: 'opening', at: 0 }))
  if (pullRequest.threadId === threadId) return
  Object.assign(pullRequest, { state: 'open', threadId, url: url ?? thread.url })
  await c.record(ticket, { type: 'bound', threadId })
  if (!mandateStands(ticket) || ticket.state !== 'open') return
  ticket.ending = null
  if (!(await ownSubscriptions(c, ticket)).some((each) => each.threadId === threadId)) {
    const channel = address === undefined ? null : { threadId, address }
    await saveSubscription(c.db, { threadId, ticketId: ticket.id, role: 'bound', channel, chat: null, since: c.now })
    c.changed({ type: 'subscriptions' })
  }
  // A webhook can outrun the answer to the request that opened the pull request.
  await discardEval(c, threadId, 'Its Thread gained a Ticket.')
  await routeQueuedTo(c, ticket, threadId)
  for (const trigger of await triggersOn(c.db, threadId, EARLY_TRIGGERS)) {
    if (trigger.receivedAt >= write.createdAt) await deliverLate(c, ticket, trigger)
    // The pull request that the Ticket started on may have merged while the push was on its way.
    else if (trigger.receivedAt >= ticket.createdAt) await notePullRequestState(c, ticket, trigger)
  }
  await advance(c, threadId)
}

/** A message from the host itself, such as a word to the operator. It is written once for each occasion. */
export async function announce(
  c: Command,
  channel: Channel,
  occasion: string,
  text: string,
  ticketId: TicketId | null = null,
): Promise<void> {
  await queueWrite(c, { channel, ticketId, triggerId: null, content: { type: 'message', text } }, occasion)
}
