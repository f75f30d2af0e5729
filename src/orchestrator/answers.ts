import { z } from 'zod'
import type { Answer } from '../domain/assessment.ts'
import type { Candidate } from '../domain/candidate.ts'
import type { TicketId } from '../domain/ids.ts'
import { visibleCharacters } from '../domain/text.ts'
import type { RepositoryRef } from '../domain/trigger.ts'
import { clip } from './excerpt.ts'
import { labelOf, repositoryName } from './present.ts'

const LONGEST_SCOPE = 8000
const LONGEST_REASON = 600
const MOST_ANSWERS = 40

const reason = z.string().min(1)

/** Flat, as many servers and small models get a union wrong. Reasons come before what they lead to. */
const answer = z.object({
  triggers: z.array(z.string()).min(1).describe('The labels of the Triggers that this is about, such as "m1"'),
  rules: z
    .array(z.object({ rule: z.string().describe("The rule's id"), reason, matches: z.boolean() }))
    .optional()
    .describe('When a cited Trigger is inferred: one verdict for every rule'),
  reason: reason.describe('One sentence for the operator'),
  action: z.enum(['accept', 'attach', 'stop', 'ignore']),
  title: z.string().optional().describe('accept: the work in a few words'),
  scope: z.string().max(LONGEST_SCOPE).optional().describe('accept: what is to be done, complete in itself'),
  repository: z.string().optional().describe("accept: one of the Thread's repositories, when it has several"),
  tickets: z.array(z.string()).max(MOST_ANSWERS).optional().describe('attach: one Ticket id. stop: one or more'),
  reply: z.string().optional().describe('ignore: a short message to the sender, only where mayReply is true'),
})

export const decideInput = z.object({ answers: z.array(answer).min(1).max(MOST_ANSWERS) })

/** The model's answer breaks the form or the rules. The message says how, in words that it can act on. */
export class Mistake extends Error {}

/** Models write `null` for a field that they mean to leave out. */
export function parseInput<Input>(schema: z.ZodType<Input>, json: string): Input {
  let value: unknown
  try {
    value = JSON.parse(json || '{}', (_key, item: unknown) => item ?? undefined)
  } catch {
    throw new Mistake('The arguments are not valid JSON.')
  }
  const parsed = schema.safeParse(value)
  if (!parsed.success) throw new Mistake(z.prettifyError(parsed.error))
  return parsed.data
}

/** Reads the arguments of a call of `decide`. Whether the answers are allowed is for `objectionsTo` to say. */
export function readAnswers(json: string, candidates: Candidate[]): Answer[] {
  return parseInput(decideInput, json).answers.map((given) => answerOf(given, candidates))
}

function answerOf(given: z.infer<typeof answer>, candidates: Candidate[]): Answer {
  const cited = given.triggers.map((label) => {
    const candidate = candidates.find((_, index) => labelOf(index) === label)
    if (!candidate) throw new Mistake(`${JSON.stringify(label)} is not a Trigger of the batch.`)
    return candidate
  })
  const common = { triggers: cited.map(({ trigger }) => trigger.id), reason: clip(given.reason, LONGEST_REASON) }
  const tickets = (given.tickets ?? []) as TicketId[]
  const judged = (candidate: Candidate) => candidate.admission.strength === 'inferred'
  const verdicts = (given.rules ?? []).map((each) => ({ ...each, reason: clip(each.reason, LONGEST_REASON) }))
  switch (given.action) {
    case 'accept': {
      const repository = given.repository ? repositoryOf(given.repository, cited) : undefined
      const [title, scope] = [visibleCharacters(given.title ?? ''), visibleCharacters(given.scope ?? '')]
      return { ...common, action: 'accept', title, scope, repository, rules: cited.every(judged) ? verdicts : [] }
    }
    case 'attach':
      if (!tickets[0] || tickets.length > 1) throw new Mistake('An attach names exactly one Ticket in `tickets`.')
      return { ...common, action: 'attach', ticket: tickets[0] }
    case 'stop':
      return { ...common, action: 'stop', tickets }
    case 'ignore': {
      const reply = visibleCharacters(given.reply ?? '').trim() || undefined
      return { ...common, action: 'ignore', reply, rules: cited.some(judged) ? verdicts : [] }
    }
  }
}

/** Takes the name with or without its Source. */
export function repositoryOf(name: string, candidates: Candidate[]): RepositoryRef {
  const offered = candidates.flatMap(({ trigger }) => trigger.repositories ?? [])
  const isMeant = (each: string) => each.toLowerCase() === name.toLowerCase()
  const found = offered.find((each) => isMeant(repositoryName(each))) ?? offered.find((each) => isMeant(each.name))
  if (!found) throw new Mistake(`${JSON.stringify(name)} is not one of the Thread's repositories.`)
  return found
}

/** The host's objections name Triggers by id, and the model knows them by label. */
export function withLabels(objection: string, candidates: Candidate[]): string {
  return candidates.reduce((text, { trigger }, index) => text.replaceAll(trigger.id, labelOf(index)), objection)
}
