import type { ThreadId, TicketId, WriteId } from '../domain/ids.ts'
import { pullRequestOutcome } from '../domain/ticket.ts'
import type { Channel } from '../domain/trigger.ts'
import type { Write, WriteResult } from '../domain/write.ts'
import { findWrite, nextUnsent, saveWrite } from '../store/queries/writes.ts'
import { raiseAttention } from './attention.ts'
import { bind } from './bind.ts'
import type { Command } from './command.ts'
import { queueWrite, writeChanged } from './outbox.ts'

/** No platform asks for a longer pause, so a later time means that the clock was set back. */
const LONGEST_WAIT_MS = 3_600_000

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
  await bind(c, write, result)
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
