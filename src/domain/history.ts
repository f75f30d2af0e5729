import type { ThreadId, TicketId, TriggerId } from './ids.ts'
import type { Outcome, Report } from './ticket.ts'

/** What happened to a Ticket, besides its Inputs, writes, Assignments and Attentions. */
export type Happening =
  | ({ type: 'reported' } & Report)
  | { type: 'published'; branch: string; head: string }
  /** The host refused something that the worker tried. */
  | { type: 'refused'; tool: string; reason: string }
  | { type: 'attached' | 'bound' | 'followed' | 'dropped'; threadId: ThreadId; reason?: string }
  | { type: 'handed-back'; triggerId: TriggerId; reason: string }
  | { type: 'ended'; outcome: Outcome }
  | { type: 'withdrawn' | 'revoked'; reason: string }
  | { type: 'resumed' | 'retried' | 'approved' }

export interface HistoryEntry {
  id: number
  ticketId: TicketId
  at: number
  happening: Happening
}
