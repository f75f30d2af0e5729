import type { Candidate } from '../domain/candidate.ts'
import { gate, situationOf } from '../domain/gate.ts'
import { isStrangersText } from '../domain/input.ts'
import type { Mandate } from '../domain/mandate.ts'
import { isListed } from '../domain/policy.ts'
import { publishHeld, type Ticket } from '../domain/ticket.ts'
import type { Trigger } from '../domain/trigger.ts'
import type { Command } from './command.ts'
import type { Cited } from './decisions.ts'
import { strangerWrote } from './turns.ts'

/** What an Assessment was shown, on whichever Thread. */
export interface Shown {
  triggers: Trigger[]
  tickets: Ticket[]
}

/** Only a person's request, or a rule that says `unattended`, vouches for the text that is already there. */
export function initialTrust(
  c: Command,
  { trigger }: Candidate,
  mandate: Mandate,
  cited: Cited,
): Pick<Ticket, 'vouchedAt' | 'strangerAt'> {
  const latest = (some: Candidate[]) => Math.max(trigger.at, ...some.map((each) => each.trigger.at))
  if (mandate.strength === 'explicit') {
    const requests = cited.filter((each) => each.trigger.addressed && each.admission.strength === 'explicit')
    return { vouchedAt: trigger.actor.type === 'person' ? latest(requests) : 0, strangerAt: null }
  }
  if (c.policy.rules.every((rule) => rule.unattended || !mandate.rules.includes(rule.id))) {
    return { vouchedAt: latest(cited) + 1, strangerAt: null }
  }
  const stranger = [trigger.actor, trigger.subject?.author].some(
    (actor) => actor?.type === 'person' && !isListed(c.policy, trigger.source, actor, trigger.reception.place),
  )
  return { vouchedAt: 0, strangerAt: stranger ? trigger.at : null }
}

/** The model wrote the scope having read all this, so a stranger's words in it count as if the worker had read them. */
export function noteShown(c: Command, ticket: Ticket, { triggers, tickets }: Shown): void {
  for (const trigger of triggers) {
    // Whether someone is a stranger does not depend on who owns the Thread.
    const admission = gate(c.policy, trigger.actor, situationOf(trigger, { owned: false, pushed: false }))
    if (isStrangersText(trigger, admission)) strangerWrote(ticket, trigger.at)
  }
  // The scope and Reports of a Ticket that is held may repeat what holds it.
  for (const { strangerAt } of tickets.filter(publishHeld)) strangerWrote(ticket, strangerAt ?? 0)
}
