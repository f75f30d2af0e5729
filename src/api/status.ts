import { z } from 'zod'
import { mode } from './policy.ts'
import { actor, count, decision, flag, problem, text, time, usage, write } from './records.ts'
import { outcome, stage, waitingTicket } from './tickets.ts'

const load = z.object({ workers: count, maxWorkers: count })

export const status = z.object({
  version: text,
  healthy: flag.describe('There is no problem'),
  paused: flag,
  problems: z.array(problem),
  missing: z
    .array(z.object({ key: z.enum(['configuration', 'model-key', 'repository', 'allowed']), message: text, fix: text }))
    .describe('What a first run still lacks'),
  needsPerson: z.array(waitingTicket).describe('The latest 20'),
  failedWrites: z.array(write).describe('The latest 10 of the last 7 days'),
  unavailable: z.array(decision).describe('Not run again yet, among the latest 20 of the last 7 days'),
  stages: z.record(stage, count).describe('Open Tickets. Each count stops at 1,000'),
  load: load.extend({ evals: count, maxEvals: count, queuedTriggers: count.describe('Stops at 1,000') }),
  policy: z.object({ version: text, mode }),
  flow: z
    .array(z.object({ at: time, triggers: count, accepted: count, ended: count }))
    .describe('The last 24 hours, one entry each, oldest first'),
  tokens: z.object({
    limit: count.describe('Per day'),
    days: z.array(usage.extend({ at: time })).describe('The last 14 days in UTC, today last'),
  }),
  nodes: z.array(load.extend({ name: text, role: z.enum(['full', 'worker']), startedAt: time, self: flag })),
})

export const stats = z.object({
  since: time,
  tickets: count.describe('Accepted since then'),
  open: count,
  outcomes: z.record(outcome, count),
  mergeRate: count.nullable().describe('merged / (merged + closed)'),
  firstReplyMs: z
    .object({ median: count, p90: count })
    .nullable()
    .describe('From the Trigger to the first message, to within a tenth'),
  usage,
  cost: count.nullable().describe('null where no prices are configured'),
})

export const source = z.object({
  name: text,
  kind: text,
  enabled: flag,
  healthy: flag,
  problems: z.array(problem),
  takesEvents: flag.describe('POST /api/sources/{source}/events works: `ask` and the panel use the first such'),
  takesWebhooks: flag,
  allowed: count.describe('People on its allowed list'),
})

export const refusedSender = z.object({
  source: text,
  actor,
  listedAs: text.describe('What to write in `allowed` or `bots`'),
  times: count.describe('Among the latest 200 refusals'),
  at: time,
  triggerId: text.describe('The latest'),
})

export const change = z
  .discriminatedUnion('type', [
    z.object({ type: z.enum(['ticket', 'thread', 'transcript']), id: text }),
    z.object({ type: z.enum(['assignments', 'filtered', 'subscriptions', 'status', 'settings', 'all']) }),
  ])
  .describe('What is worth reading again. A transcript has the id of its Ticket; `all` stands for any number')
