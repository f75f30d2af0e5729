import { hash } from 'node:crypto'

type Id<Name extends string> = string & { readonly __id: Name }

export type TriggerId = Id<'Trigger'>
export type ThreadId = Id<'Thread'>
export type EvalId = Id<'Eval'>
export type DecisionId = Id<'Decision'>
export type TicketId = Id<'Ticket'>
export type AssignmentId = Id<'Assignment'>
export type WriteId = Id<'Write'>

/** 96 bits of a hash over the parts, which cannot run into each other. */
export function digest(...parts: unknown[]): string {
  return hash('sha256', JSON.stringify(parts), 'hex').slice(0, 24)
}

/** The same event by webhook, poll or replay is one Trigger. */
export function triggerIdOf(source: string, eventId: string): TriggerId {
  return `tr-${digest(source, eventId)}` as TriggerId
}

export function threadIdOf(source: string, key: string): ThreadId {
  return `${source}:${key}` as ThreadId
}

/** A Source's name holds no colon, so the first one ends it. */
export function threadParts(id: ThreadId): { source: string; key: string } {
  const colon = id.indexOf(':')
  return { source: id.slice(0, colon), key: id.slice(colon + 1) }
}
