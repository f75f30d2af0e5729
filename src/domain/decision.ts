import type { Admission } from './gate.ts'
import type { DecisionId, EvalId, ThreadId, TicketId, TriggerId } from './ids.ts'
import type { Usage } from './usage.ts'

export const DECISION_KINDS = ['accept', 'stop', 'ignore', 'unavailable'] as const

export interface RuleVerdict {
  rule: string
  matches: boolean
  reason: string
}

export interface Decision {
  id: DecisionId
  threadId: ThreadId
  kind: (typeof DECISION_KINDS)[number]
  /** The Triggers it is about, each with what the Gate said of it. */
  triggers: ({ id: TriggerId } & Admission)[]
  policyVersion: string
  /** The Eval whose Assessment made it; `null` where no model was needed. */
  evalId: EvalId | null
  reason: string
  rules: RuleVerdict[]
  /** The Ticket accepted, or those stopped. */
  ticketIds: TicketId[]
  /** In the mode `observe`: the work that `auto` would have accepted. */
  wouldAccept: { title: string; scope: string } | null
  at: number
}

/** One run of the Assessment over a batch. */
export interface Eval extends Usage {
  id: EvalId
  threadId: ThreadId
  state: 'running' | 'decided' | 'failed' | 'discarded'
  policyVersion: string
  error: string | null
  startedAt: number
  endedAt: number | null
}

export const MAX_EVAL_ATTEMPTS = 3
