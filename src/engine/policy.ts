import { NO_STANDING } from '../domain/input.ts'
import { policyChanges } from '../domain/mandate.ts'
import { type Policy, policyVersion } from '../domain/policy.ts'
import { putPolicyInForce } from '../store/queries/controls.ts'
import { endEval, runningEvals } from '../store/queries/evals.ts'
import { insertInput } from '../store/queries/inputs.ts'
import { openTickets } from '../store/queries/tickets.ts'
import type { Command } from './command.ts'

/**
 * Puts a Policy in force and answers its version. Running Evals are discarded, and each open Ticket that the change
 * bears on is told; none is cancelled, and no Mandate is revoked.
 */
export async function adoptPolicy(c: Command, policy: Policy): Promise<string> {
  const version = policyVersion(policy)
  if (version === c.policyVersion) return version
  await putPolicyInForce(c.db, version, policy, c.now)
  for (const evaluation of await runningEvals(c.db)) {
    await endEval(c.db, evaluation, { state: 'discarded', error: 'The Policy changed.', endedAt: c.now })
    await c.enqueue({ kind: 'evaluate', key: evaluation.threadId })
  }
  for (const ticket of await openTickets(c.db)) {
    const text = policyChanges(ticket.mandate, c.policy, policy).join('\n')
    if (!text) continue
    await insertInput(c.db, ticket.id, { kind: 'policy', text }, { ...NO_STANDING, wake: 'aside' }, c.now)
    c.changed({ type: 'ticket', id: ticket.id })
  }
  c.changed({ type: 'status' })
  return version
}
