import { setImmediate } from 'node:timers/promises'
import type { Candidate } from '../domain/candidate.ts'
import type { Decision } from '../domain/decision.ts'
import { gate, situationOf } from '../domain/gate.ts'
import type { ThreadId, TriggerId } from '../domain/ids.ts'
import { isKept } from '../domain/input.ts'
import { EMPTY_POLICY, type Policy } from '../domain/policy.ts'
import { findPolicy } from '../store/queries/controls.ts'
import { handBacksIn } from '../store/queries/disposition.ts'
import { inputsOfTrigger } from '../store/queries/inputs.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import type { Db } from '../store/store.ts'
import { ticketsOn } from './seen-tickets.ts'

export interface PastDecision {
  decision: Decision
  /** The Policy that it was made under. */
  policy: Policy
  /** Its Triggers, as the draft's Gate admits them. */
  candidates: [Candidate, ...Candidate[]]
  /** Whether their Threads, or those they refer to, had a Ticket then. */
  hadTickets: boolean
}

const TICKETS_LOOKED_AT = 20

/** Puts the Triggers of past Decisions through a draft's Gate, in the situation of that time. Answers oldest first. */
export async function revisit(
  db: Db,
  newestFirst: Decision[],
  draft: Policy,
  signal?: AbortSignal,
): Promise<PastDecision[]> {
  const policies = new Map<string, Policy>()
  const pasts: PastDecision[] = []
  for (const decision of standing(newestFirst).reverse()) {
    // SQLite answers without leaving the event loop's turn, and the service has other things to do meanwhile.
    await setImmediate(undefined, { signal })
    const version = decision.policyVersion
    const policy = policies.get(version) ?? (await findPolicy(db, version)) ?? EMPTY_POLICY
    policies.set(version, policy)
    const then = await situationAt(db, decision, draft)
    if (then) pasts.push({ decision, policy, ...then })
  }
  return pasts
}

/** Without those whose Triggers were evaluated again later. A stop is never undone. */
function standing(newestFirst: Decision[]): Decision[] {
  const decided = new Set<TriggerId>()
  return newestFirst.filter(({ kind, triggers }) => {
    if (kind === 'stop') return true
    const known = decided.size
    for (const { id } of triggers) decided.add(id)
    return decided.size > known
  })
}

/** Nothing where the text is no longer kept, or where it was only a stop check that failed. */
async function situationAt(db: Db, { triggers, kind, at }: Decision, draft: Policy) {
  const ticketsThen = async (ids: ThreadId[]) =>
    (await Promise.all(ids.map((id) => ticketsOn(db, id, TICKETS_LOOKED_AT, at)))).flat()
  const candidates: Candidate[] = []
  let hadTickets = false
  for (const { id, row } of triggers) {
    const trigger = await getTrigger(db, id)
    const inputs = await inputsOfTrigger(db, id)
    if (trigger.expired || (kind === 'unavailable' && isKept(inputs))) return undefined
    const tickets = await ticketsThen(trigger.threadIds)
    hadTickets ||= tickets.length > 0 || (await ticketsThen(trigger.refers)).length > 0
    // A Subscription that has been dropped since left no record, but the Gate's row still tells of it.
    const owned =
      row === 'unlisted-follow-up' ||
      (row === 'listed-person' && !trigger.addressed) ||
      tickets.some(({ relation }) => relation === 'owns this Thread')
    const situation = situationOf(trigger, { owned, pushed: row === 'own-pull-request' })
    const admission = gate(draft, trigger.actor, situation)
    candidates.push({ trigger, situation, admission, purpose: 'work', handBacks: handBacksIn(inputs) })
  }
  return { candidates: candidates as PastDecision['candidates'], hadTickets }
}
