import type { Admission } from '../domain/gate.ts'
import { threadParts } from '../domain/ids.ts'
import { askedFor, type Attention, type AttentionKind, publishHeld, type Ticket } from '../domain/ticket.ts'
import type { Trigger } from '../domain/trigger.ts'
import { tokens } from '../domain/usage.ts'
import { insertAttention, markCleared, openAttentions } from '../store/queries/attentions.ts'
import { usageOf } from '../store/queries/usage.ts'
import type { Command } from './command.ts'
import { addNote } from './notes.ts'
import { type Conversation, conversationOf, queueNotice } from './outbox.ts'

/** A Ticket has one Attention of a kind at a time, and asks once. */
export async function raiseAttention(
  c: Command,
  ticket: Ticket,
  kind: AttentionKind,
  text: string,
  options: { where?: Conversation; expiresAt?: number } = {},
): Promise<void> {
  if ((await openAttentions(c.db, ticket.id)).some((attention) => attention.kind === kind)) return
  const { threadId, channel } = options.where ?? (await conversationOf(c, ticket))
  const { id } = await insertAttention(c.db, {
    ticketId: ticket.id,
    kind,
    text,
    threadId,
    createdAt: c.now,
    expiresAt: options.expiresAt ?? null,
    clearedAt: null,
  })
  c.touch(ticket)
  // A question goes out with its Report. Where nobody asked for the work, our own troubles are the operator's alone.
  if (kind === 'question' || kind === 'unanswered') return
  if (!channel || (ticket.mandate.strength !== 'explicit' && kind !== 'publish')) return
  // A schedule speaks through another Source, and a reply there would not reach the Ticket.
  const heard = threadParts(channel.threadId).source === threadParts(threadId).source
  await queueNotice(c, ticket, channel, heard ? kind : 'needs-operator', `attention ${id}`)
}

export async function clearAttentions(
  c: Command,
  ticket: Ticket,
  which: (attention: Attention) => boolean,
): Promise<Attention[]> {
  const cleared = (await openAttentions(c.db, ticket.id)).filter(which)
  for (const { id } of cleared) await markCleared(c.db, id, c.now)
  if (cleared.length > 0) c.touch(ticket)
  return cleared
}

/** Clears Attentions on a person's word, and lifts what each was holding. */
export async function answerAttentions(
  c: Command,
  ticket: Ticket,
  which: (attention: Attention) => boolean,
): Promise<void> {
  for (const { kind } of await clearAttentions(c, ticket, which)) {
    if (kind === 'undelivered') ticket.crashes = 0
    if (kind === 'turns') ticket.unattendedTurns = 0
    if (kind === 'budget') ticket.allowance = tokens(await usageOf(c.db, ticket.id)) + c.ports.limits().tokensPerTicket
  }
}

/** Vouches for all text written before that time, which releases `publish` unless a stranger wrote since. */
export async function vouch(c: Command, ticket: Ticket, before: number): Promise<void> {
  ticket.vouchedAt = Math.max(ticket.vouchedAt, before)
  c.touch(ticket)
  if (publishHeld(ticket)) return
  const released = await clearAttentions(c, ticket, ({ kind }) => kind === 'publish')
  if (released.length > 0) await addNote(c, ticket, 'publish-released')
}

/** Platforms round a message's time down to the second. */
const TIME_GRAIN_MS = 1000

/** What a person's message on one of the Ticket's own Threads answers. */
export async function heardFrom(c: Command, ticket: Ticket, trigger: Trigger, admission: Admission): Promise<void> {
  const explicit = admission.strength === 'explicit'
  const answers = (attention: Attention) =>
    trigger.threadIds.includes(attention.threadId) && trigger.at + TIME_GRAIN_MS > attention.createdAt

  await answerAttentions(c, ticket, (attention) => {
    switch (attention.kind) {
      case 'question':
        return answers(attention) && (explicit || askedFor(trigger, ticket))
      case 'budget':
        return explicit && admission.listed && answers(attention)
      case 'publish':
        return false
      case 'turns':
      case 'undelivered':
      case 'unanswered':
        return explicit
    }
  })
  if (!explicit) return
  ticket.unattendedTurns = 0
  const held = publishHeld(ticket) && (await openAttentions(c.db, ticket.id)).find(({ kind }) => kind === 'publish')
  if (held && answers(held)) await vouch(c, ticket, trigger.at + 1)
  else if (trigger.addressed) await vouch(c, ticket, trigger.at)
}
