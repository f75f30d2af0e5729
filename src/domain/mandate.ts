import { gate, type GateRow, type Situation, type Strength } from './gate.ts'
import { enabledRules, type Policy } from './policy.ts'
import type { Actor } from './trigger.ts'

/** What an accept grants. Immutable: wider scope takes a new Ticket. */
export interface Mandate {
  readonly policyVersion: string
  readonly scope: string
  readonly strength: Strength
  /** The ids of the rules that matched. */
  readonly rules: string[]
  readonly sender: Actor
  readonly received: Situation & { row: GateRow }
}

/** A person's stop withdraws a Mandate, and a failed revalidation revokes it. A Ticket's end does neither. */
export type MandateStatus = 'standing' | 'withdrawn' | 'revoked'

/** Why the Policy would no longer grant the Mandate, if it would not. */
export function revalidationFailure(mandate: Mandate, policy: Policy): string | undefined {
  if (mandate.strength === 'inferred') {
    if (policy.mode !== 'auto') return `the accept mode is now ${policy.mode}`
    const enabled = new Set(enabledRules(policy).map((rule) => rule.id))
    const gone = mandate.rules.find((id) => !enabled.has(id))
    if (gone) return `the rule "${gone}" is no longer enabled`
  }
  const { strength } = gate(policy, mandate.sender, mandate.received)
  if (strength !== 'explicit' && strength !== mandate.strength) return 'its sender may no longer ask for this work'
  return undefined
}

/** How a change of Policy bears on a Mandate. Empty when it does not. */
export function policyChanges(mandate: Mandate, before: Policy, after: Policy): string[] {
  const changes = mandate.rules.flatMap((id) => {
    const [old, rule] = [before, after].map((policy) => policy.rules.find((each) => each.id === id))
    if (!rule || (old?.instruction === rule.instruction && old.unattended === rule.unattended)) return []
    return `The rule "${id}" changed, and now reads: ${rule.instruction}`
  })
  const failure = revalidationFailure(mandate, after)
  if (failure && failure !== revalidationFailure(mandate, before)) {
    changes.push(`The Mandate would not be granted today: ${failure}.`)
  }
  return changes
}
