import { z } from 'zod'
import {
  actor,
  admission,
  count,
  decision,
  disposition,
  flag,
  ruleVerdict,
  text,
  thread,
  time,
  usage,
} from './records.ts'

const step = z.object({
  type: z.enum(['filtered', 'received', 'gate', 'decision', 'verdict', 'fan-out', 'hand-back', 'queued']),
  text: text.describe('The step in plain words'),
  ...admission.partial().shape,
  cell: text.nullish(),
  policyVersion: text.optional(),
  ...ruleVerdict.partial().shape,
  decision: decision.pick({ id: true, kind: true, reason: true, ticketIds: true }).optional(),
  ticketId: text.optional(),
})

export const explanation = z.object({
  reference: text,
  found: z.enum(['trigger', 'thread', 'nothing']),
  summary: text,
  thread: thread.nullable(),
  triggers: z
    .array(
      z.object({
        id: text,
        state: disposition.shape.state,
        at: time,
        url: text.nullable(),
        sender: actor.nullable(),
        excerpt: text.nullable(),
        steps: z.array(step),
      }),
    )
    .describe('Of a Thread, the latest 10, oldest first'),
})

export const replayRequest = z.strictObject({
  policy: z
    .record(text, z.unknown())
    .optional()
    .describe('A draft of `policy` in the configuration. Default: as it is'),
  limit: z.int().min(1).max(5000).optional().describe('How many Decisions. Default: 500'),
  days: z.number().positive().optional().describe('How far back. Default: 30'),
  askModel: flag.optional().describe('Default: true'),
})

const replayOutcome = z.enum(['accept', 'would-accept', 'attach', 'stop', 'ignore', 'unavailable', 'follow-up'])

const difference = z
  .object({
    decisionId: text,
    threadId: text,
    at: time,
    trigger: z.object({ id: text, sender: actor, excerpt: text, url: text.nullable() }),
    before: replayOutcome,
    after: replayOutcome,
    basis: z.enum(['gate', 'record', 'model']),
    reason: text,
    rules: z.array(ruleVerdict),
    title: text.nullable(),
  })
  .meta({ id: 'Difference' })

export const replay = z.object({
  draftVersion: text,
  since: time,
  replayed: count,
  truncated: flag,
  assessed: count.describe('Conversations with the model'),
  usage,
  differences: z.array(difference),
  unsettled: z.array(difference).describe('Those that needed the model and got no answer'),
})
