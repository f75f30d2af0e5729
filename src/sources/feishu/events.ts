import { isStopCommand, type Reception, type RepositoryRef } from '../../domain/trigger.ts'
import type { SourceEvent } from '../contract.ts'
import { actorOf, type Message } from './message.ts'
import { type Chat, DIRECT_SCOPE, modeOf, type Options } from './options.ts'
import type { Entry } from './positions.ts'
import { quoted, textOf } from './text.ts'
import type { Address } from './write.ts'

const LONGEST_TEXT = 50_000
const LONGEST_QUOTE = 8_000

/** What is known of a message beyond itself. */
export interface Context {
  chat: Chat
  thread: string
  addressed: boolean
  reception: Reception
  /** The message that it answers, where a reader needs that to understand it. */
  quote?: Message
  refers: string[]
  repositories: RepositoryRef[]
}

export function receptionOf(options: Options, chat: Chat): Reception {
  return { scope: chat.direct ? DIRECT_SCOPE : chat.id, place: chat.id, everything: modeOf(options, chat) === 'all' }
}

export function listens(options: Options, reception: Reception, addressed: boolean): boolean {
  const mode = modeOf(options, { id: reception.scope, direct: reception.scope === DIRECT_SCOPE })
  return mode === 'all' || (mode === 'mentions' && (addressed || !reception.everything))
}

export function eventOf(message: Message, context: Context): SourceEvent {
  const { chat, thread, quote } = context
  const event: SourceEvent = {
    id: message.id,
    threads: [{ key: thread }],
    refers: context.refers,
    channel: { address: { chat: chat.id, message: message.id, direct: chat.direct } satisfies Address },
    kind: 'message',
    at: message.at,
    actor: actorOf(message),
    addressed: context.addressed,
    text: excerptOf(message, LONGEST_TEXT),
    reception: context.reception,
    chat: true,
    repliesTo: message.parent,
    repositories: context.repositories,
  }
  // A stop command is one only while it stands alone.
  if (!quote || isStopCommand(event)) return event
  const author = quote.sender.name ?? quote.sender.id
  return { ...event, text: `${event.text}\n\nIn reply to ${author}:\n${quoted(excerptOf(quote, LONGEST_QUOTE))}` }
}

export function recallOf(id: string, sent: Entry<'sent'>, at: number): SourceEvent {
  return {
    id: `${id}:recalled`,
    threads: [{ key: sent.thread }],
    kind: 'event',
    at,
    actor: sent.actor,
    addressed: false,
    text: `The message ${id} was recalled.`,
    reception: sent.reception,
    chat: true,
    signal: { type: 'recall', eventId: id },
  }
}

function excerptOf(message: Message, longest: number): string {
  const text = textOf(message)
  return text.length <= longest ? text : `${text.slice(0, longest).toWellFormed()}\n[the rest: resource ${message.id}]`
}
