import type { Admission } from './gate.ts'
import type { TicketId, TriggerId } from './ids.ts'
import type { Ticket } from './ticket.ts'
import { isBareAgreement, isPersonsMessage, type Trigger } from './trigger.ts'

/** Every Input is delivered, but not every one is worth a turn. */
export type Wake =
  /** Steers a running turn, or starts one. */
  | 'steer'
  /** Starts a turn, unless the Ticket is blocked, failed or about to end. */
  | 'turn'
  /** Starts one only if the Ticket's last Report was `waiting`. */
  | 'awaited'
  /** Never interrupts, and starts one at most every ten minutes. */
  | 'slow'
  /** Joins a running turn, and starts none. */
  | 'aside'
  /** Goes along with the next turn. */
  | 'none'

/** What the host itself has to tell a worker. The wording is the Executor's. */
export type Note = 'restarted' | 'retried' | 'resumed' | 'unanswered' | 'publish-released'

export type InputContent =
  | { kind: 'trigger'; triggerId: TriggerId }
  | { kind: 'policy'; text: string }
  | { kind: 'note'; note: Note }
  | { kind: 'operator'; text: string }

/** How an Input stands to its Ticket, fixed when it arrives. */
export interface Standing {
  wake: Wake
  /** A person's message on one of the Ticket's own Threads: it takes no Eval for new work. */
  owned: boolean
  /** The Ticket was accepted for it. */
  founding: boolean
  /** Its sender may give instructions. */
  instructs: boolean
  /** Free text by a person without explicit Strength. */
  stranger: boolean
}

export interface Input extends Standing {
  id: number
  ticketId: TicketId
  content: InputContent
  /** `offered`: sent to a running turn. `taken`: the agent has it, and it is `read` when it reports or stops. */
  state: 'unread' | 'offered' | 'taken' | 'read' | 'discarded' | 'handed-back'
  /** An earlier Assignment was given it, so the Session may already hold it. */
  repeated: boolean
  handBackReason: string | null
  createdAt: number
}

export const NO_STANDING: Standing = { wake: 'none', owned: false, founding: false, instructs: false, stranger: false }

export function standingOf(trigger: Trigger, admission: Admission, ticket: Ticket, ownThread: boolean): Standing {
  const owned = ownThread && isPersonsMessage(trigger)
  const instructs = owned && admission.strength === 'explicit'
  const wake = instructs ? 'steer' : wakeOf(trigger, admission, ticket)
  return { wake, owned, founding: false, instructs, stranger: isStrangersText(trigger, admission) }
}

function wakeOf(trigger: Trigger, admission: Admission, ticket: Ticket): Wake {
  if (isPersonsMessage(trigger)) return isBareAgreement(trigger) ? 'none' : 'slow'
  if (trigger.signal?.type === 'ci') {
    if (!ticket.heads.includes(trigger.signal.head)) return 'none'
    return trigger.signal.passed ? 'awaited' : 'turn'
  }
  return trigger.actor.type === 'bot' && admission.listed && trigger.kind === 'message' ? 'turn' : 'none'
}

/** An event's text is its Source's wording, and a bare `+1` can smuggle nothing. */
export function isStrangersText(trigger: Trigger, admission: Admission): boolean {
  if (trigger.actor.type !== 'person' || admission.listed || admission.strength === 'explicit') return false
  return trigger.kind !== 'event' && !isBareAgreement(trigger)
}

/** Some Ticket has the Trigger as its own, or a stop discarded it: either way it takes no Eval for new work. */
export function isKept(inputs: Input[]): boolean {
  return inputs.some((input) => (input.owned || input.founding) && input.state !== 'handed-back')
}
