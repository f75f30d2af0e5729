import { z } from 'zod'
import { DECISION_KINDS } from '../domain/decision.ts'
import { GATE_ROWS, type GateRow } from '../domain/gate.ts'

/** The domain's records as the API gives them. Times are epoch milliseconds. */
export const time = z.number()
export const text = z.string()
export const texts = z.array(text)
export const count = z.number()
export const flag = z.boolean()

export const strength = z.enum(['explicit', 'inferred'])
export const gateRow = z.enum(Object.keys(GATE_ROWS) as GateRow[])
export const usage = z.object({ input: count, cached: count, output: count }).meta({ id: 'Usage' })
export const repository = z.object({ source: text, name: text })
export const reception = z.object({ scope: text, place: text.optional(), everything: flag.optional() })

export const actor = z
  .union([z.object({ type: z.enum(['person', 'bot']), id: text, name: text }), z.object({ type: z.literal('none') })])
  .meta({ id: 'Actor' })

export const thread = z
  .object({ id: text, source: text, title: text.nullable(), url: text.nullable(), lastAt: time })
  .meta({ id: 'Thread' })

export const disposition = z.object({
  state: z.enum(['filtered', 'queued', 'evaluated', 'fanned-out']),
  reason: text.optional().describe('Why the Source filtered it'),
  decisionIds: texts,
  ticketIds: texts,
  handBacks: z.array(z.object({ ticketId: text, reason: text })),
})

export const trigger = z
  .object({
    id: text,
    source: text,
    eventId: text,
    kind: z.enum(['message', 'edit', 'event']),
    at: time,
    receivedAt: time,
    actor,
    addressed: flag,
    text,
    expired: flag.optional().describe('Retention has removed its text'),
    url: text.optional(),
    reception,
    subject: z.object({ title: text, text }).optional(),
    threadIds: texts.describe('The first is the primary Thread'),
  })
  .meta({ id: 'Trigger' })

export const disposedTrigger = trigger.extend({ disposition }).meta({ id: 'DisposedTrigger' })

export const filteredTrigger = z
  .object({
    id: text,
    source: text,
    eventId: text,
    at: time,
    actor: actor.optional(),
    url: text.optional(),
    disposition,
  })
  .meta({ id: 'FilteredTrigger' })

export const admission = z.object({
  row: gateRow,
  strength: strength.nullable().describe('null: not admitted'),
  listed: flag,
})

export const ruleVerdict = z.object({ rule: text, matches: flag, reason: text })

export const decision = z
  .object({
    id: text,
    threadId: text,
    kind: z.enum(DECISION_KINDS),
    triggers: z.array(admission.extend({ id: text, actor, excerpt: text, url: text.optional() })),
    policyVersion: text,
    evalId: text.nullable().describe('null where no model was needed'),
    reason: text,
    rules: z.array(ruleVerdict),
    ticketIds: texts,
    wouldAccept: z.object({ title: text, scope: text }).nullable(),
    at: time,
  })
  .meta({ id: 'Decision' })

export const write = z
  .object({
    id: text,
    threadId: text,
    ticketId: text.nullable(),
    triggerId: text.nullable(),
    content: z.discriminatedUnion('type', [
      z.object({ type: z.literal('receipt') }),
      z.object({ type: z.literal('message'), text }),
      z.object({ type: z.literal('pull-request'), repository: text, branch: text, title: text, body: text }),
      z.object({ type: z.literal('tool'), name: text, input: z.unknown() }),
    ]),
    state: z.enum(['pending', 'sending', 'sent', 'failed', 'discarded']),
    attempts: count,
    url: text.nullable(),
    error: text.nullable(),
    createdAt: time,
  })
  .meta({ id: 'Write' })

export const problem = z.object({ key: text, message: text, fix: text, since: time }).meta({ id: 'Problem' })

export const errorAnswer = z.object({ error: z.object({ code: text, message: text }) }).meta({ id: 'Error' })

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: text.nullable().describe('The `cursor` of the next page') })
}
