import { type AdmissionRow, admissionRow, isListed, type Policy } from './policy.ts'
import { type Actor, isPersonsMessage, type Reception, type Trigger } from './trigger.ts'

export type Strength = 'explicit' | 'inferred'

export type GateRow =
  | 'own-pull-request'
  | 'listed-bot'
  | 'other-bot'
  | 'listed-person'
  | 'listed-unaddressed'
  | 'unlisted-explicit'
  | 'unlisted-follow-up'
  | 'unlisted-addressed'
  | 'unlisted-unaddressed'
  | 'instruction'
  | 'automatic'

/** All that the Gate looks at. A Mandate keeps it, so that revalidation asks the same question again. */
export interface Situation extends Reception {
  source: string
  addressed: boolean
  /** A person's message on a Ticket's own Thread. */
  followUp: boolean
  instruction: boolean
  /** On a pull request that a Ticket opened or pushed to. */
  onOwnPullRequest: boolean
}

export interface Admission {
  row: GateRow
  /** `null`: not admitted. */
  strength: Strength | null
  listed: boolean
}

export function situationOf(trigger: Trigger, thread: { owned: boolean; pushed: boolean }): Situation {
  return {
    ...trigger.reception,
    source: trigger.source,
    addressed: trigger.addressed,
    followUp: thread.owned && isPersonsMessage(trigger),
    instruction: trigger.signal?.type === 'instruction',
    onOwnPullRequest: thread.pushed,
  }
}

export function gate(policy: Policy, actor: Actor, situation: Situation): Admission {
  const listed = isListed(policy, situation.source, actor, situation.place)
  const [row, cell] = firstRow(actor, listed, situation, admissionRow(policy, situation.source, situation.scope))
  const admitted = cell === 'explicit' || (cell === 'inferred' && policy.mode !== 'off')
  return { row, strength: admitted ? cell : null, listed }
}

function firstRow(actor: Actor, listed: boolean, at: Situation, cells: AdmissionRow): [GateRow, Strength | 'ignore'] {
  // Or the agent would feed itself work.
  if (actor.type !== 'person' && at.onOwnPullRequest) return ['own-pull-request', 'ignore']
  switch (actor.type) {
    case 'bot':
      return listed && (at.addressed || at.everything) ? ['listed-bot', 'inferred'] : ['other-bot', 'ignore']
    case 'none':
      return at.instruction ? ['instruction', 'explicit'] : ['automatic', cells.automatic]
    case 'person':
      if (listed && (at.addressed || at.followUp)) return ['listed-person', 'explicit']
      if (listed) return ['listed-unaddressed', cells.listedUnaddressed]
      if (at.addressed && cells.unlistedAddressed === 'explicit') return ['unlisted-explicit', 'explicit']
      if (at.followUp) return ['unlisted-follow-up', 'inferred']
      if (at.addressed) return ['unlisted-addressed', cells.unlistedAddressed]
      return ['unlisted-unaddressed', cells.unlistedUnaddressed]
  }
}

/** Someone asked the agent for something, and is on no list. An operator may want to add them. */
export function refusesSender({ addressed, actor }: Trigger, admission: Admission | undefined): boolean {
  return addressed && actor.type !== 'none' && admission?.strength === null && !admission.listed
}

/** Each row in plain words. */
export const GATE_ROWS: Record<GateRow, string> = {
  'own-pull-request': "a bot or CI on the agent's own pull request",
  'listed-bot': 'a listed bot',
  'other-bot': 'a bot that is not listed, or that does not address the agent',
  'listed-person': "a listed person who addresses the agent or writes on a Ticket's own Thread",
  'listed-unaddressed': 'a listed person who does not address the agent (cell listedUnaddressed)',
  'unlisted-explicit': 'an unlisted person who addresses the agent (cell unlistedAddressed)',
  'unlisted-follow-up': "an unlisted person on a Ticket's own Thread",
  'unlisted-addressed': 'an unlisted person who addresses the agent (cell unlistedAddressed)',
  'unlisted-unaddressed': 'an unlisted person who does not address the agent (cell unlistedUnaddressed)',
  instruction: 'an instruction in the configuration',
  automatic: 'an event with no sender (cell automatic)',
}
