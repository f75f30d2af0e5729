import type { Candidate } from './candidate.ts'
import type { RuleVerdict } from './decision.ts'
import type { TicketId, TriggerId } from './ids.ts'
import { enabledRules, type Policy } from './policy.ts'
import { askedFor, mandateStands, type Ticket } from './ticket.ts'
import { isPersonsMessage, isStopCommand, type RepositoryRef, sameSender, type Trigger } from './trigger.ts'

/** What the Main Session says of one matter in a batch. */
export type Answer = { triggers: TriggerId[]; reason: string } & (
  | { action: 'accept'; title: string; scope: string; repository?: RepositoryRef; rules: RuleVerdict[] }
  | { action: 'attach'; ticket: TicketId }
  | { action: 'stop'; tickets: TicketId[] }
  | { action: 'ignore'; reply?: string; rules: RuleVerdict[] }
)

export interface AssessmentFacts {
  policy: Policy
  candidates: Candidate[]
  /** Each Ticket that an answer names, and whether it owns the Thread being evaluated. */
  tickets: ReadonlyMap<TicketId, { ticket: Ticket; ownsThread: boolean }>
}

const LONGEST_REPLY = 1000

/**
 * What is wrong with an Assessment, in words that the model can act on. It may narrow what the Gate and the
 * Policy allow, and never widen it.
 */
export function objectionsTo(answers: Answer[], facts: AssessmentFacts): string[] {
  const objections = facts.candidates.flatMap((candidate) => coverageObjections(candidate, answers))
  for (const answer of answers) {
    const cited = citedBy(answer, facts.candidates)
    if (cited.length === 0 || cited.length !== answer.triggers.length) {
      objections.push(`An answer (${answer.action}) must cite Triggers that are up for a decision, each once.`)
    } else {
      objections.push(...answerObjections(answer, cited, facts))
    }
  }
  return objections
}

export function citedBy<Each extends Candidate>(answer: Answer, candidates: Each[]): Each[] {
  return candidates.filter(({ trigger }) => answer.triggers.includes(trigger.id))
}

/** The Trigger whose sender and Strength the Mandate takes. */
export function founderOf<Each extends Candidate>(cited: Each[]): Each | undefined {
  return cited.find(({ admission }) => admission.strength === 'explicit') ?? cited[0]
}

/** Weaker senders cannot stop, and someone explicit only by a cell stops only what they asked for. */
export function mayDirect({ trigger, admission }: Pick<Candidate, 'trigger' | 'admission'>, ticket: Ticket): boolean {
  if (!isPersonsMessage(trigger) || admission.strength !== 'explicit' || !mandateStands(ticket)) return false
  return admission.listed || askedFor(trigger, ticket)
}

function coverageObjections({ trigger, purpose }: Candidate, answers: Answer[]): string[] {
  const citing = answers.filter((answer) => answer.triggers.includes(trigger.id))
  const actions = citing.map((answer) => answer.action).sort()
  if (actions.length === 0) return [`${trigger.id} has no answer.`]
  if (actions.length > 1 && actions.join() !== 'accept,stop') {
    return [`${trigger.id} has contradictory answers (${actions.join(', ')}). Only stop and accept go together.`]
  }
  if (purpose === 'stop' && actions.join() !== 'ignore' && !actions.includes('stop')) {
    return [`${trigger.id} already reached its Ticket. Say only whether it asks to stop: answer stop or ignore.`]
  }
  return []
}

function answerObjections(answer: Answer, cited: Candidate[], facts: AssessmentFacts): string[] {
  switch (answer.action) {
    case 'accept':
      return acceptObjections(answer, cited, facts.policy)
    case 'attach':
      return [...directionObjections(answer.ticket, cited, facts), ...attachObjections(answer.ticket, cited)]
    case 'stop':
      if (answer.tickets.length === 0) return ['A stop must name a Ticket.']
      return answer.tickets.flatMap((id) => directionObjections(id, cited, facts))
    case 'ignore': {
      const inferred = cited.some(({ admission }) => admission.strength === 'inferred')
      return [...(inferred ? ruleObjections(answer.rules, facts.policy) : []), ...replyObjections(answer.reply, cited)]
    }
  }
}

function acceptObjections(answer: Answer & { action: 'accept' }, cited: Candidate[], policy: Policy): string[] {
  const founder = founderOf(cited)
  if (!founder) return []
  const objections: string[] = []
  if (!answer.title.trim() || !answer.scope.trim()) objections.push('An accept needs a title and a scope.')
  if (cited.some(({ trigger }) => !sameSender(trigger, founder.trigger))) {
    objections.push("An accept cites one sender's Triggers only. Answer the others separately.")
  }
  if (cited.some(({ trigger }) => isStopCommand(trigger))) objections.push('A stop command is never accepted as work.')
  if (founder.admission.strength === 'inferred') {
    objections.push(...ruleObjections(answer.rules, policy))
    if (!answer.rules.some((verdict) => verdict.matches)) {
      objections.push(`${founder.trigger.id} is not an explicit request, so accepting it needs a rule that matches.`)
    }
  }
  const choices = founder.trigger.repositories ?? []
  if (answer.repository ? !offers(founder.trigger, answer.repository) : choices.length > 1) {
    objections.push(`The repository must be one of: ${choices.map(({ name }) => name).join(', ') || '(none)'}.`)
  }
  return objections
}

function ruleObjections(verdicts: RuleVerdict[], policy: Policy): string[] {
  const expected = enabledRules(policy).map((rule) => rule.id)
  const judged = verdicts.map((verdict) => verdict.rule)
  if (judged.sort().join() === expected.sort().join()) return []
  return [`An inferred candidate needs exactly one verdict for each of these rules: ${expected.join(', ')}.`]
}

function directionObjections(id: TicketId, cited: Candidate[], facts: AssessmentFacts): string[] {
  const known = facts.tickets.get(id)
  if (!known) return [`There is no Ticket ${id}.`]
  if (!mandateStands(known.ticket)) return [`The Mandate of ${id} was ${known.ticket.mandateStatus}.`]
  return cited
    .filter((each) => !mayDirect(each, known.ticket) || !(known.ownsThread || withinReach(each.trigger, known.ticket)))
    .map(({ trigger }) => `The sender of ${trigger.id} may not stop or attach ${id}.`)
}

function attachObjections(id: TicketId, cited: Candidate[]): string[] {
  return cited
    .filter(({ handBacks }) => handBacks.some(({ ticketId }) => ticketId === id))
    .map(({ trigger }) => `${id} handed ${trigger.id} back, so it cannot be attached there.`)
}

function replyObjections(reply: string | undefined, cited: Candidate[]): string[] {
  if (reply === undefined) return []
  if (reply.length > LONGEST_REPLY) return [`A reply has at most ${LONGEST_REPLY} characters.`]
  return cited.some(mayBeRepliedTo) ? [] : ['Only a listed person who addressed the agent gets a reply here.']
}

export function mayBeRepliedTo({ trigger, admission, purpose }: Candidate): boolean {
  return purpose === 'work' && trigger.actor.type === 'person' && trigger.addressed && admission.listed
}

/** Being allowed in one repository or chat gives no say over the work of another. */
export function withinReach(trigger: Trigger, { repository, mandate }: Ticket): boolean {
  if (repository) return offers(trigger, repository)
  return mandate.received.source === trigger.source && mandate.received.place === trigger.reception.place
}

function offers(trigger: Trigger, { source, name }: RepositoryRef): boolean {
  return (trigger.repositories ?? []).some((each) => each.source === source && each.name === name)
}
