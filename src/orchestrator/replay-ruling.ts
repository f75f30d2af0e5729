import { type Answer, citedBy, founderOf } from '../domain/assessment.ts'
import { type Candidate, canOnlyMeanNewWork, reasonToIgnore, workAskedFor } from '../domain/candidate.ts'
import type { Decision, RuleVerdict } from '../domain/decision.ts'
import { GATE_ROWS } from '../domain/gate.ts'
import { enabledRules, type Policy } from '../domain/policy.ts'
import { isPersonsMessage } from '../domain/trigger.ts'
import type { PastDecision } from './past-decisions.ts'

/** `follow-up`: it would have gone to a Ticket that the draft had accepted earlier on its Thread. */
export type ReplayOutcome = Decision['kind'] | 'would-accept' | 'attach' | 'follow-up'

/** What a draft Policy makes of a past Decision. */
export interface Ruling {
  after: ReplayOutcome
  /** `record`: the verdicts given at the time still hold. */
  basis: 'gate' | 'record' | 'model'
  reason: string
  rules: RuleVerdict[]
  /** Of the work, for an accept. */
  title: string | null
}

export function outcomeOf({ kind, wouldAccept }: Decision): ReplayOutcome {
  return wouldAccept ? 'would-accept' : kind
}

export function admitted({ candidates }: PastDecision, draft: Policy): Candidate[] {
  return candidates.filter((candidate) => reasonToIgnore(candidate, draft) === undefined)
}

const byGate = (after: ReplayOutcome, reason: string, title: string | null = null): Ruling => {
  return { after, basis: 'gate', reason, rules: [], title }
}

const inferredAccept = (draft: Policy) => (draft.mode === 'auto' ? 'accept' : 'would-accept')

/** Nothing, where only the model can say. */
export function ruleWithoutModel(past: PastDecision, draft: Policy): Ruling | undefined {
  const { decision, candidates } = past
  const [first] = candidates
  const unchanged = byGate(outcomeOf(decision), decision.reason)
  const sameStrength = candidates.every(({ admission }, i) => admission.strength === decision.triggers[i]?.strength)
  if (decision.kind === 'stop') {
    const mayStop = !isPersonsMessage(first.trigger) || first.admission.strength === 'explicit'
    return mayStop ? unchanged : byGate('ignore', `Its sender may not stop: ${GATE_ROWS[first.admission.row]}.`)
  }
  const founder = founderOf(admitted(past, draft))
  if (!founder) return byGate('ignore', reasonToIgnore(first, draft) ?? '')
  if (wasCancelled(past)) return unchanged
  if (founder.admission.strength === 'explicit') {
    if (sameStrength) return unchanged
    if (!canOnlyMeanNewWork(founder) || past.hadTickets) return undefined
    const reason = `An explicit request that can only mean new work: ${GATE_ROWS[founder.admission.row]}.`
    return byGate('accept', reason, workAskedFor(founder.trigger).title)
  }
  return sameStrength ? fromRecord(past, draft) : undefined
}

/** The Gate admitted it, and a stop command or a recall came before its Assessment. */
function wasCancelled({ decision: { kind, evalId, triggers }, policy, candidates }: PastDecision): boolean {
  const [{ trigger }] = candidates
  return kind === 'ignore' && !evalId && triggers.every((admission) => !reasonToIgnore({ trigger, admission }, policy))
}

/** A verdict holds for as long as its rule reads the same. */
function fromRecord({ decision, policy }: PastDecision, draft: Policy): Ruling | undefined {
  const rules: RuleVerdict[] = []
  for (const { id, instruction } of enabledRules(draft)) {
    const verdict = decision.rules.find(({ rule }) => rule === id)
    if (!verdict || policy.rules.find((rule) => rule.id === id)?.instruction !== instruction) return undefined
    rules.push(verdict)
  }
  const recorded = { basis: 'record', reason: decision.reason, rules, title: null } as const
  if (outcomeOf(decision) === 'ignore') return { ...recorded, after: 'ignore' }
  if (!rules.some(({ matches }) => matches)) {
    return { ...recorded, after: 'ignore', reason: 'The rules that matched are not enabled in the draft.' }
  }
  return { ...recorded, after: inferredAccept(draft), title: decision.wouldAccept?.title ?? null }
}

const BY_WEIGHT: Answer['action'][] = ['accept', 'stop', 'attach', 'ignore']

/** Where the model parts the Triggers into several matters, the weightiest answer stands for them. */
export function ruleFromAnswers(answers: Answer[], candidates: Candidate[], draft: Policy): Ruling {
  const answer = answers.reduce((a, b) => (BY_WEIGHT.indexOf(b.action) < BY_WEIGHT.indexOf(a.action) ? b : a))
  const ruling = { basis: 'model', reason: answer.reason, rules: 'rules' in answer ? answer.rules : [] } as const
  if (answer.action !== 'accept') return { ...ruling, after: answer.action, title: null }
  const explicit = founderOf(citedBy(answer, candidates))?.admission.strength === 'explicit'
  return { ...ruling, after: explicit ? 'accept' : inferredAccept(draft), title: answer.title }
}
