import { z } from 'zod'
import { OUTCOMES, REPORT_STATUSES, STAGES } from '../domain/ticket.ts'
import {
  actor,
  count,
  flag,
  gateRow,
  reception,
  repository,
  strength,
  text,
  texts,
  thread,
  time,
  trigger,
  usage,
  write,
} from './records.ts'

export const stage = z.enum(STAGES)
export const outcome = z.enum(OUTCOMES)
const reportStatus = z.enum(REPORT_STATUSES)
const attentionKind = z.enum(['question', 'publish', 'turns', 'budget', 'undelivered', 'unanswered'])

export const ticket = z
  .object({
    id: text,
    title: text,
    state: z.enum(['open', 'ended']),
    stage: stage.nullable(),
    needs: z.enum([...attentionKind.options, 'review', 'blocked', 'failed']).nullable(),
    outcome: outcome.nullable(),
    mandate: z.object({
      policyVersion: text,
      scope: text,
      strength,
      rules: texts,
      sender: actor,
      received: reception.extend({ source: text, row: gateRow, addressed: flag }),
    }),
    mandateStatus: z.enum(['standing', 'withdrawn', 'revoked']),
    threadId: text,
    triggerId: text,
    decisionIds: texts,
    repository: repository.nullable(),
    branch: text,
    head: text.nullable().describe('The last commit that it pushed to `branch`'),
    pullRequests: z.array(
      z.object({
        branch: text,
        state: z.enum(['opening', 'open', 'merged', 'closed']),
        threadId: text.optional(),
        url: text.optional(),
      }),
    ),
    publishHeld: flag,
    turns: count,
    node: text.nullable(),
    createdAt: time,
    updatedAt: time,
    endedAt: time.nullable(),
  })
  .meta({ id: 'Ticket' })

const attention = z
  .object({
    id: count,
    ticketId: text,
    kind: attentionKind,
    text,
    threadId: text,
    createdAt: time,
    expiresAt: time.nullable(),
    clearedAt: time.nullable(),
  })
  .meta({ id: 'Attention' })

const assignment = z
  .object({
    id: text,
    state: z.enum(['pending', 'running', 'ended']),
    node: text.nullable(),
    createdAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable(),
    cause: text.nullable(),
  })
  .meta({ id: 'Assignment' })

const subscription = z.object({
  threadId: text,
  ticketId: text,
  role: z.enum(['origin', 'bound', 'attached', 'context']),
  since: time,
})

const report = z.object({ status: reportStatus, summary: text, question: text.optional() })

export const waitingTicket = ticket.extend({
  attentions: z.array(attention).describe('Those not cleared'),
  lastReport: report.nullable(),
})

export const ticketDetail = waitingTicket.extend({
  subscriptions: z.array(subscription.extend({ thread: thread.nullable() })),
  assignments: z.array(assignment).describe('The latest 20, newest first. The timeline has all'),
  usage,
  cost: count.nullable().describe('null where no prices are configured'),
})

export const threadDetail = thread.extend({
  tickets: z.array(ticket.extend({ role: subscription.shape.role })).describe('Oldest first'),
  correlated: z.array(thread),
  queued: flag.describe('Some Trigger waits for a Decision'),
  evaluating: flag,
})

const happening = z.discriminatedUnion('type', [
  report.extend({ type: z.literal('reported') }),
  z.object({ type: z.literal('published'), branch: text, head: text }),
  z.object({ type: z.literal('refused'), tool: text, reason: text }),
  z.object({ type: z.enum(['attached', 'bound', 'followed', 'dropped']), threadId: text, reason: text.optional() }),
  z.object({ type: z.literal('handed-back'), triggerId: text, reason: text }),
  z.object({ type: z.literal('ended'), outcome }),
  z.object({ type: z.enum(['withdrawn', 'revoked']), reason: text }),
  z.object({ type: z.enum(['resumed', 'retried', 'approved']) }),
])

const input = z.object({
  content: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('trigger'), trigger }),
    z.object({ kind: z.enum(['policy', 'operator']), text }),
    z.object({
      kind: z.literal('note'),
      note: z.enum(['restarted', 'retried', 'resumed', 'unanswered', 'publish-released']),
    }),
  ]),
  state: z.enum(['unread', 'offered', 'taken', 'read', 'discarded', 'handed-back']),
  founding: flag,
  instructs: flag.describe('Its sender may give instructions'),
  stranger: flag,
})

const entry = z.object({ id: text.describe('Unique within the timeline'), at: time })

export const timelineEntry = z.discriminatedUnion('type', [
  entry.extend({ type: z.literal('input'), input }),
  entry.extend({ type: z.literal('write'), write }),
  entry.extend({ type: z.literal('history'), happening }),
  entry.extend({ type: z.literal('assignment'), assignment }),
  entry.extend({ type: z.literal('attention'), attention }),
])

export const transcriptEntry = z.object({
  at: time,
  kind: z.enum(['input', 'message', 'thought', 'tool-call', 'tool-result', 'host']),
  text,
  tool: text.optional(),
  callId: text.optional(),
  failed: flag.optional(),
})
