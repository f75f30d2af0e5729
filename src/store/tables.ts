import type { Generated } from 'kysely'
import type { Decision, Eval } from '../domain/decision.ts'
import type { AssignmentId, DecisionId, EvalId, ThreadId, TicketId, TriggerId, WriteId } from '../domain/ids.ts'
import type { Input, Wake } from '../domain/input.ts'
import type { Problem } from '../domain/problem.ts'
import type { Subscription } from '../domain/subscription.ts'
import type { Assignment, Attention, Outcome, Ticket } from '../domain/ticket.ts'
import type { Thread } from '../domain/trigger.ts'
import type { Usage } from '../domain/usage.ts'
import type { Write } from '../domain/write.ts'

/** SQLite has no booleans, and one body of queries serves both databases. */
export type Flag = 0 | 1

/** What is filtered or sorted on has a column. The rest of a record is JSON, in `body`. */
export interface Tables {
  migrations: { version: number }
  controls: { id: 1; policyVersion: string | null; paused: Flag }
  policies: { version: string; body: string; adoptedAt: number }
  positions: { source: string; key: string; value: string }
  problems: Problem
  /** Those that share a PostgreSQL database and are alive. */
  nodes: { id: string; role: 'full' | 'worker'; slots: number; since: number }
  effects: { id: Generated<number>; kind: string; key: string; runAt: number; urgent: Flag }

  filtered: { id: TriggerId; source: string; at: number; body: string }
  triggers: {
    seq: Generated<number>
    id: TriggerId
    threadId: ThreadId
    chat: string | null
    receivedAt: number
    body: string
  }
  threads: Thread & { pushed: Generated<Flag> }
  /** A Trigger that lies on `threadId` although its primary Thread is `primaryId`. */
  correlations: { threadId: ThreadId; triggerSeq: number; primaryId: ThreadId }

  queued: {
    id: Generated<number>
    threadId: ThreadId
    triggerId: TriggerId
    purpose: 'work' | 'stop'
    explicit: Flag
    lane: string | null
    evalId: EvalId | null
    attempts: number
  }
  evals: Eval
  decisions: {
    seq: Generated<number>
    id: DecisionId
    threadId: ThreadId
    /** Its kind, with `would-accept` set apart from other ignores so that one index serves every list. */
    listing: Decision['kind'] | 'would-accept'
    at: number
    /** The Gate did not admit an unlisted sender who addressed the agent. */
    refused: 1 | null
    body: string
  }
  citations: { triggerSeq: number; decisionId: DecisionId }

  tickets: Pick<Ticket, 'id' | 'state' | 'stage' | 'outcome' | 'triggerId' | 'node' | 'createdAt' | 'updatedAt'> & {
    seq: Generated<number>
    mandate: string
    body: string
  }
  ticketTerms: { term: string; ticketSeq: number }
  subscriptions: Omit<Subscription, 'channel'> & { source: string; channel: string | null }
  inputs: {
    id: Generated<number>
    ticketId: TicketId
    /** Not its id, which is a hash: new rows then join the end of the index, and a commit writes fewer pages. */
    triggerSeq: number | null
    state: Input['state']
    wake: Wake
    repeated: Generated<Flag>
    handBackReason: string | null
    createdAt: number
    body: string
  }
  assignments: Omit<Assignment, 'followUp' | 'id'> & { seq: Generated<number>; id: AssignmentId; followUp: Flag }
  attentions: Omit<Attention, 'id'> & { id: Generated<number> }
  history: { id: Generated<number>; ticketId: TicketId; at: number; body: string }
  writes: {
    seq: Generated<number>
    id: WriteId
    threadId: ThreadId
    ticketId: TicketId | null
    type: Write['content']['type']
    state: Write['state']
    externalId: string | null
    createdAt: number
    body: string
  }
  /** `place` is the transcript's length up to the end of this entry. */
  transcripts: { ticketId: TicketId; place: number; body: string }
  diffs: { ticketId: TicketId; body: string }
  /** Two archives in base64, each null if it could not be kept. */
  checkpoints: { ticketId: TicketId; id: string; session: string | null; work: string | null }
  /** How many of the Tickets accepted on a day have each outcome, and how many first replied after about `ms`. */
  tallies: { day: number; name: 'accepted' | Outcome | 'replied'; ms: number; count: number }
  /** `owner` is a Ticket's id, `evals`, or a part of the day's total. */
  usage: Usage & { owner: string; day: number }
}
