import type { DecisionId, ThreadId, TicketId, TriggerId } from './ids.ts'

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined }

/** `id` is stable and the Source's own; `name` is for display and authorizes nothing. */
export type Actor = { type: 'person' | 'bot'; id: string; name: string } | { type: 'none' }

/** A Thread as its Source names it. */
export interface ThreadRef {
  /** Unique within the Source, and short: workers and operators type it. */
  key: string
  title?: string
  url?: string
}

export interface Thread {
  id: ThreadId
  source: string
  title: string | null
  url: string | null
  lastAt: number
}

/** The write side of a Thread. Only its Source reads `address`. */
export interface Channel {
  threadId: ThreadId
  address: Json
}

export interface RepositoryRef {
  source: string
  name: string
}

/** How a Source received a Trigger. */
export interface Reception {
  /** The row of the admission table: a chat's id, or `issues`, `pulls`, `comments`, `ci`. */
  scope: string
  /** The repository or chat. An allowed list may hold someone for some places only. */
  place?: string
  /** The Source takes everything new in this scope, not only what addresses the agent. */
  everything?: boolean
}

export type PullRequestState = 'open' | 'merged' | 'closed'

/** The structured meaning of a Trigger, where a rule depends on it. */
export type Signal =
  /** The settled CI result of one commit. */
  | { type: 'ci'; head: string; passed: boolean }
  /** The primary Thread's pull request was merged, closed or reopened. */
  | { type: 'pull-request'; state: PullRequestState }
  /** The primary Thread's pull request can no longer be merged cleanly. */
  | { type: 'conflict'; head: string }
  /** The agent was unassigned or its label removed. Such a Trigger is `addressed`. */
  | { type: 'stop' }
  /** The operator wrote this text into the configuration. */
  | { type: 'instruction' }
  /** The sender took back an earlier message. */
  | { type: 'recall'; eventId: string }

/** What a Source says of an event, and a Trigger keeps unchanged. */
export interface TriggerContent {
  kind: 'message' | 'edit' | 'event'
  /** When it happened on the platform, in epoch milliseconds. */
  at: number
  actor: Actor
  /** For an edit: only if the edit added the mention. */
  addressed: boolean
  /**
   * Without whatever a reader of the platform would not see. The text of an `event` is the Source's own
   * wording and carries no free text of a person.
   */
  text: string
  url?: string
  reception: Reception
  /** A chat message may be small talk or a pointer, so it is never accepted without an Assessment. */
  chat?: boolean
  /** The platform's id of the message that this one answers: an event's id, or a write's `externalId`. */
  repliesTo?: string
  /** The issue or pull request as it stood. Give it with every Trigger that could start work. */
  subject?: { title: string; text: string; author?: Actor }
  /** Where work asked for here is done. With several, the Main Session chooses or asks. */
  repositories?: RepositoryRef[]
  signal?: Signal
  /** The Source's own, handed back to it unread. */
  metadata?: Json
}

export interface Trigger extends TriggerContent {
  id: TriggerId
  /** The order of arrival. */
  seq: number
  source: string
  eventId: string
  receivedAt: number
  /** The first is the primary Thread, where the Trigger is evaluated. */
  threadIds: [ThreadId, ...ThreadId[]]
  /** Threads that the text points at. */
  refers: ThreadId[]
  channel?: Channel
  /** Retention removed its text. It stays, so that its event is never new again. */
  expired?: true
}

export interface HandBack {
  ticketId: TicketId
  reason: string
}

/** What became of a Trigger. A bot's may be both fanned out and evaluated. */
export interface Disposition {
  state: 'filtered' | 'queued' | 'evaluated' | 'fanned-out'
  /** Why the Source filtered it. */
  reason?: string
  decisionIds: DecisionId[]
  ticketIds: TicketId[]
  handBacks: HandBack[]
}

/** Other edits and events are context: they own, resume, stop and release nothing. */
export function isPersonsMessage(trigger: TriggerContent): boolean {
  return trigger.actor.type === 'person' && (trigger.kind === 'message' || trigger.addressed)
}

/** By the platform's times, unless they only show that this machine's clock was set back between the two. */
export function writtenBefore(a: Trigger, b: Trigger): boolean {
  return a.at < b.at && !(a.seq > b.seq && a.receivedAt < b.receivedAt)
}

export function sameSender(a: Sender, b: Sender): boolean {
  if (a.source !== b.source || a.actor.type !== b.actor.type) return false
  return a.actor.type === 'none' || (b.actor.type !== 'none' && a.actor.id === b.actor.id)
}

interface Sender {
  source: string
  actor: Actor
}

const EDGE_MENTION = /^@\S+\s+|\s+@\S+$/u
const STOP_COMMAND = /^\/?(?:stop|停止|停)[\s.!。！]*$/iu
const BARE_AGREEMENT = /^(?:\+1|:\+1:|:thumbsup:|👍\p{Emoji_Modifier}?|[\s.!。！])+$/iu
const LONGEST_COMMAND = 120

/** `@bob stop` is said to Bob, so a mention is set aside only when it addresses the agent. */
export function isStopCommand(trigger: TriggerContent): boolean {
  if (!isPersonsMessage(trigger)) return false
  if (trigger.signal?.type === 'stop') return true
  const text = trigger.text.trim()
  if (text.length > LONGEST_COMMAND) return false
  return STOP_COMMAND.test(trigger.addressed ? text.replace(EDGE_MENTION, '') : text)
}

export function isBareAgreement(trigger: TriggerContent): boolean {
  return trigger.text.length <= LONGEST_COMMAND && BARE_AGREEMENT.test(trigger.text)
}
