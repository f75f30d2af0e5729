import type { Candidate } from '../domain/candidate.ts'
import type { Decision } from '../domain/decision.ts'
import type { DecisionId } from '../domain/ids.ts'
import { insertDecision } from '../store/queries/decisions.ts'
import type { Command } from './command.ts'

export type Cited = [Candidate, ...Candidate[]]
export type Grounds = Pick<Decision, 'reason'> & Partial<Pick<Decision, 'evalId' | 'rules'>>

export async function recordDecision(
  c: Command,
  kind: Decision['kind'],
  cited: Cited,
  details: Grounds & Partial<Pick<Decision, 'ticketIds' | 'wouldAccept'>>,
): Promise<DecisionId> {
  const [threadId] = cited[0].trigger.threadIds
  const decision: Decision = {
    id: c.newId('d'),
    threadId,
    kind,
    triggers: cited.map(({ trigger, admission }) => ({ id: trigger.id, ...admission })),
    policyVersion: c.policyVersion,
    evalId: details.evalId ?? null,
    reason: details.reason,
    rules: details.rules ?? [],
    ticketIds: details.ticketIds ?? [],
    wouldAccept: details.wouldAccept ?? null,
    at: c.now,
  }
  await insertDecision(
    c.db,
    decision,
    cited.map(({ trigger }) => trigger),
  )
  c.changed({ type: 'thread', id: threadId })
  return decision.id
}
