import { z } from 'zod'
import { DECISION_KINDS } from '../domain/decision.ts'
import { explanation, replay, replayRequest } from './explanations.ts'
import { policy, policyVersion, prompts, settings, settingsChange, synced } from './policy.ts'
import { count, decision, disposedTrigger, filteredTrigger, flag, pageOf, text, thread, write } from './records.ts'
import { change, refusedSender, source, stats, status } from './status.ts'
import { outcome, stage, threadDetail, ticket, ticketDetail, timelineEntry, transcriptEntry } from './tickets.ts'

export interface Route {
  summary: string
  query?: z.ZodObject
  body?: z.ZodType
  /** `body` only describes it: the Source checks it. */
  sourceReadsBody?: true
  answer: z.ZodType
  /** Of a success. Default: 200. */
  status?: 200 | 202
  /** Of the answer. Default: JSON. */
  mediaType?: string
  /** Default: the token is needed. A request with a `signature` may come under any Host. */
  access?: 'open' | 'signature'
}

const paging = z.strictObject({
  limit: z.coerce.number<number>().int().min(1).max(200).default(50),
  cursor: text.max(1000).optional(),
})
const filled = text.trim().min(1, 'Must not be empty')
const phrase = filled.max(2000)
const anyTrigger = z.union([disposedTrigger, filteredTrigger])
const ok = z.object({ ok: z.literal(true) })
const document = z.record(text, z.unknown())

/** Every route: what the server checks, what its clients are typed by, and what OpenAPI describes. */
export const routes = {
  'GET /healthz': { summary: 'Answers once the service serves', answer: ok, access: 'open' },
  'POST /hooks/{source}': {
    summary: "A platform's webhook, checked by its signature",
    answer: z.unknown(),
    access: 'signature',
  },
  'POST /api/sign-in': {
    summary: "Trades the token for the panel's cookie",
    body: z.strictObject({ token: text }),
    answer: ok,
    access: 'open',
  },
  'POST /api/sign-out': { summary: "Removes the panel's cookie", answer: ok, access: 'open' },

  'GET /api/status': { summary: 'Health, load, and what needs a person', answer: status },
  'GET /api/stats': {
    summary: 'Outcomes, merge rate, time to first reply, tokens and cost',
    query: z.strictObject({ days: z.coerce.number<number>().int().min(1).max(366).default(30) }),
    answer: stats,
  },
  'POST /api/pause': { summary: 'Holds Evals, launches, deliveries and writes', answer: z.object({ paused: flag }) },
  'POST /api/resume': { summary: 'Ends a pause', answer: z.object({ paused: flag }) },
  'GET /api/search': {
    summary: 'What a text, an id or a pasted link stands for',
    query: z.strictObject({ q: phrase }),
    answer: z.object({ tickets: z.array(ticket), threads: z.array(thread), triggers: z.array(anyTrigger) }),
  },
  'GET /api/why': {
    summary: 'What happened to a message, and which rule decided it',
    query: z.strictObject({ q: phrase.describe("A Trigger's, Thread's or Ticket's id, a platform's id, or a link") }),
    answer: explanation,
  },

  'GET /api/sources': { summary: 'The configured Sources and their health', answer: pageOf(source) },
  'POST /api/sources/{source}/events': {
    summary: 'Submits an event to an inbox Source, and answers once it is durable',
    body: z.object({
      id: text,
      thread: text,
      actor: z.object({ id: text, bot: flag.optional() }),
      text,
      addressed: flag.optional(),
    }),
    answer: z.object({ triggerId: text, status: z.enum(['stored', 'duplicate', 'filtered']) }),
    sourceReadsBody: true,
    status: 202,
  },
  'GET /api/sources/{source}/filtered': {
    summary: 'What a Source filtered, newest first',
    query: paging,
    answer: pageOf(filteredTrigger),
  },
  'GET /api/refused': {
    summary: 'Who addressed the agent lately, was not admitted, and is still not listed',
    answer: pageOf(refusedSender),
  },

  'GET /api/triggers/{id}': { summary: 'A Trigger with its Disposition', answer: anyTrigger },
  'POST /api/triggers/{id}/evaluate': { summary: "Evaluates it again, under today's Policy", answer: anyTrigger },
  'GET /api/decisions': {
    summary: 'Decisions, newest first. `would-accept` lists what `observe` held back',
    query: paging.extend({ kind: z.enum([...DECISION_KINDS, 'would-accept']).optional() }),
    answer: pageOf(decision),
  },
  'GET /api/decisions/{id}': { summary: 'A Decision', answer: decision },

  'GET /api/threads': { summary: 'Threads, the last active first', query: paging, answer: pageOf(thread) },
  'GET /api/threads/{id}': { summary: 'A Thread with its Tickets and Correlations', answer: threadDetail },
  'GET /api/threads/{id}/triggers': {
    summary: 'Its Triggers with their Dispositions, newest first',
    query: paging,
    answer: pageOf(disposedTrigger),
  },
  'GET /api/threads/{id}/decisions': {
    summary: 'Its Decisions, newest first',
    query: paging,
    answer: pageOf(decision),
  },
  'GET /api/threads/{id}/writes': {
    summary: 'What the agent wrote there, newest first',
    query: paging,
    answer: pageOf(write),
  },
  'POST /api/writes/{id}/resend': { summary: 'Sends a failed write again', answer: ok },
  'POST /api/writes/{id}/dismiss': { summary: 'Removes a failed write, unsent', answer: ok },
  'POST /api/threads/{id}/drop-subscriptions': {
    summary: 'Drops every Subscription of the Thread',
    answer: z.object({ dropped: count }),
  },

  'GET /api/tickets': {
    summary: 'Tickets, the last changed first; with `q`, the newest first',
    query: paging.extend({
      state: ticket.shape.state.optional(),
      stage: stage.optional(),
      outcome: outcome.optional(),
      q: phrase.optional().describe('Words of the title or scope, an id, or a link'),
    }),
    answer: pageOf(ticket),
  },
  'GET /api/tickets/{id}': { summary: 'A Ticket in detail', answer: ticketDetail },
  'GET /api/tickets/{id}/timeline': {
    summary: 'Its Inputs, writes, history, Assignments and Attentions in one order',
    query: paging.extend({ order: z.enum(['oldest', 'newest']).default('oldest') }),
    answer: pageOf(timelineEntry),
  },
  'GET /api/tickets/{id}/transcript': {
    summary:
      'The latest page of its transcript, or with `cursor=0` the first. `next` is always given, and brings what is new',
    query: paging,
    answer: z.object({ items: z.array(transcriptEntry), next: text }),
  },
  'GET /api/tickets/{id}/diff': {
    summary: 'The change that it last gave to `publish`, pushed or held; null before that',
    answer: z.object({ patch: text.nullable(), truncated: flag }),
  },
  'POST /api/tickets/{id}/stop': { summary: 'Stops it and withdraws its Mandate', answer: ticket },
  'POST /api/tickets/{id}/retry': { summary: 'Starts another Assignment in the same Session', answer: ticket },
  'POST /api/tickets/{id}/approve': { summary: 'Releases a held publish, budget or run of turns', answer: ticket },
  'POST /api/tickets/{id}/inputs': {
    summary: "Gives it an operator's text, which also answers its question",
    body: z.strictObject({ text: filled.max(100_000) }),
    answer: ticket,
  },

  'GET /api/policy': { summary: 'The Policy in force, with its lists synced', answer: policy },
  'GET /api/policy/versions': {
    summary: 'Policy versions, the last adopted first',
    query: paging,
    answer: pageOf(policyVersion),
  },
  'GET /api/policy/versions/{version}': { summary: 'One Policy version', answer: policy },
  'POST /api/policy/sync': { summary: 'Syncs the allowed lists now', answer: synced },
  'POST /api/policy/replay': {
    summary:
      'Which past Decisions a draft Policy would have made differently. Changes nothing. With `Accept: application/x-ndjson` it answers lines of `{ progress: { done, total } }`, and last `{ result }` or `{ error }`',
    body: replayRequest,
    answer: replay,
  },
  'GET /api/settings': { summary: 'The part of the configuration that can be saved here', answer: settings },
  'PUT /api/settings': {
    summary: 'Edits the configuration file, keeping its comments. 409 when the file has changed since `revision`',
    body: settingsChange,
    answer: settings,
  },
  'POST /api/prompts/preview': {
    summary: 'What each role is sent, with the prompt text in force or a draft of it',
    body: z.strictObject({ prompts: prompts.optional(), ticket: text.optional().describe("For this Ticket's worker") }),
    answer: z.object({ worker: text, orchestrator: text }),
  },

  'GET /api/events': {
    summary: 'Server-sent changes. The data of each event is a JSON list, and the first says `all`',
    answer: z.array(change),
    mediaType: 'text/event-stream',
  },
  'GET /api/openapi.json': { summary: 'This description', answer: document },
  'GET /api/config.schema.json': { summary: "The configuration file's JSON Schema", answer: document },
  'GET /metrics': { summary: 'Prometheus metrics', answer: text, mediaType: 'text/plain' },
} satisfies Record<string, Route>
