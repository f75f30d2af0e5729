import type { Wake } from './input.ts'
import { type Assignment, type Attention, isOpen, type Need, type Outcome, type Stage, type Ticket } from './ticket.ts'

const SLOW_TURN_INTERVAL_MS = 10 * 60_000
export const MAX_UNATTENDED_TURNS = 10

/** What, besides the Ticket itself, decides its next move. */
export interface Surroundings {
  /** The kinds of wake among its unread Inputs. */
  unread: ReadonlySet<Wake>
  attentions: Attention[]
}

export type Move =
  | { type: 'turn' }
  | { type: 'hold' }
  | { type: 'end'; outcome: Outcome }
  | { type: 'wait'; until?: number }

/** What an open Ticket does when no turn is running. */
export function nextMove(ticket: Ticket, { unread, attentions }: Surroundings, now: number): Move {
  const holding = attentions.find(({ kind }) => kind === 'turns' || kind === 'budget' || kind === 'undelivered')
  if (holding) return { type: 'wait', until: holding.expiresAt ?? undefined }
  if (unread.has('steer')) return { type: 'turn' }

  const dueAt = automaticTurnDue(ticket, unread) ? now : slowTurnDueAt(ticket, unread, now)
  if (dueAt !== undefined) {
    if (dueAt > now) return { type: 'wait', until: dueAt }
    return { type: ticket.unattendedTurns >= MAX_UNATTENDED_TURNS ? 'hold' : 'turn' }
  }
  if (ticket.ending && attentions.length === 0 && !isStuck(ticket)) return { type: 'end', outcome: ticket.ending }
  return { type: 'wait' }
}

function isStuck(ticket: Ticket): ticket is Ticket & { report: 'blocked' | 'failed' } {
  return ticket.report === 'blocked' || ticket.report === 'failed'
}

function automaticTurnDue(ticket: Ticket, unread: ReadonlySet<Wake>): boolean {
  if (isStuck(ticket) || ticket.ending) return false
  return unread.has('turn') || (unread.has('awaited') && ticket.report === 'waiting')
}

function slowTurnDueAt(ticket: Ticket, unread: ReadonlySet<Wake>, now: number): number | undefined {
  if (!unread.has('slow')) return undefined
  // A last turn in the future means that the clock was set back.
  if (ticket.slowTurnAt === null || ticket.slowTurnAt > now) return now
  return ticket.slowTurnAt + SLOW_TURN_INTERVAL_MS
}

export function stageOf(
  ticket: Ticket,
  assignment: Assignment | undefined,
  attentions: Attention[],
): { stage: Stage | null; needs: Need | null } {
  if (ticket.state === 'ended') return { stage: null, needs: null }
  if (attentions[0]) return { stage: 'needs-person', needs: attentions[0].kind }
  if (assignment) return { stage: assignment.state === 'running' ? 'working' : 'queued', needs: null }
  if (isStuck(ticket)) return { stage: 'needs-person', needs: ticket.report }
  if (ticket.inReview && ticket.pullRequests.some(isOpen)) return { stage: 'needs-person', needs: 'review' }
  return { stage: 'waiting', needs: null }
}
