import { digest, type ThreadId, type WriteId } from '../domain/ids.ts'
import { notice, type Notice } from '../domain/notices.ts'
import type { Subscription } from '../domain/subscription.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Channel, Trigger } from '../domain/trigger.ts'
import type { Write } from '../domain/write.ts'
import { subscriptionsOf } from '../store/queries/subscriptions.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { findWrite, insertWrite, saveWrite, unsentOf } from '../store/queries/writes.ts'
import type { Command } from './command.ts'

type Draft = Pick<Write, 'channel' | 'ticketId' | 'triggerId' | 'content'>

/** `occasion` stands in for the content where there may be only one write, whatever it says. */
export function writeIdOf({ channel, ticketId, triggerId, content }: Draft, occasion?: string): WriteId {
  return `wr-${digest(ticketId, triggerId, occasion ?? [channel.threadId, content])}` as WriteId
}

/** Saying the same thing again is the same write. Only one that failed is tried anew. */
export async function queueWrite(c: Command, draft: Draft, occasion?: string): Promise<Write> {
  const id = writeIdOf(draft, occasion)
  const earlier = await findWrite(c.db, id)
  if (earlier && earlier.state !== 'failed') return earlier

  const fresh = { ...draft, id, attempts: 0, result: null, createdAt: c.now }
  const write: Write = { ...(earlier ?? fresh), state: 'pending', retryAt: null, error: null }
  await (earlier ? saveWrite : insertWrite)(c.db, write)
  await c.enqueue({ kind: 'write', key: write.channel.threadId })
  writeChanged(c, write)
  return write
}

export function writeChanged(c: Command, write: Write): void {
  c.changed({ type: 'thread', id: write.channel.threadId })
  if (write.ticketId) c.changed({ type: 'ticket', id: write.ticketId })
}

export async function queueReceipt(c: Command, ticket: Ticket, trigger: Trigger): Promise<void> {
  if (!trigger.channel) return
  await queueWrite(c, {
    channel: trigger.channel,
    ticketId: ticket.id,
    triggerId: trigger.id,
    content: { type: 'receipt' },
  })
}

export async function discardUnsent(c: Command, ticket: Ticket): Promise<void> {
  for (const write of await unsentOf(c.db, ticket.id)) await saveWrite(c.db, { ...write, state: 'discarded' })
}

export interface Conversation {
  threadId: ThreadId
  channel: Channel | null
}

export async function ownSubscriptions(c: Command, ticket: Ticket): Promise<Subscription[]> {
  return (await subscriptionsOf(c.db, ticket.id)).filter(({ role }) => role !== 'context')
}

/** Where the Ticket was last asked for something, or else where it started. */
export async function conversationOf(
  c: Command,
  ticket: Ticket,
  triggerId = ticket.lastRequest,
): Promise<Conversation> {
  const { threadIds } = await getTrigger(c.db, triggerId)
  const own = await ownSubscriptions(c, ticket)
  const on = (threadId: ThreadId) => own.find((subscription) => subscription.threadId === threadId)
  return threadIds.map(on).find(Boolean) ?? on(ticket.threadId) ?? { threadId: ticket.threadId, channel: null }
}

export async function queueNotice(
  c: Command,
  ticket: Ticket,
  channel: Channel | null,
  name: Notice,
  occasion: string,
  detail?: string,
): Promise<void> {
  if (!channel) return
  const text = [notice(name, ticket.language), detail].filter(Boolean).join(' ')
  await queueWrite(c, { channel, ticketId: ticket.id, triggerId: null, content: { type: 'message', text } }, occasion)
}
