import type { Candidate } from '../domain/candidate.ts'
import type { Situation } from '../domain/gate.ts'
import type { Happening } from '../domain/history.ts'
import type { AssignmentId, ThreadId, TicketId } from '../domain/ids.ts'
import type { Policy } from '../domain/policy.ts'
import { Refusal } from '../domain/problem.ts'
import type { Subscriber } from '../domain/subscription.ts'
import type { Assignment, Outcome, Ticket } from '../domain/ticket.ts'
import type { Limits } from '../domain/usage.ts'
import type { Effect, EffectQueue } from '../effects/effect.ts'
import { findAssignment } from '../store/queries/assignments.ts'
import { insertHappening } from '../store/queries/history.ts'
import { subscribersOf } from '../store/queries/subscriptions.ts'
import { tally } from '../store/queries/tallies.ts'
import { findTicket } from '../store/queries/tickets.ts'
import type { Change, Db, Transaction } from '../store/store.ts'

/** What the engine needs from outside. None of it does I/O. */
export interface Ports {
  effects: Pick<EffectQueue, 'enqueue'>
  now(): number
  /** Lower-case letters and digits. */
  randomText(length: number): string
  limits(): Limits
  /** Whether the Source would still receive a Trigger in that situation. */
  listens(situation: Situation): boolean
}

export interface Controls {
  policy: Policy
  policyVersion: string
  paused: boolean
}

/** One command's transaction: a fixed moment, a fixed Policy, and one copy of each Ticket that it touches. */
export class Command {
  readonly db: Db
  readonly now: number
  readonly ports: Ports
  readonly policy: Policy
  readonly policyVersion: string
  readonly paused: boolean
  /** Triggers on their way to Eval, which are triaged together before the command commits. */
  readonly submitted = new Map<ThreadId, Candidate[]>()
  /** Tickets that are settled and saved before the command commits. */
  readonly touched = new Set<Ticket>()
  readonly #tickets = new Map<TicketId, Ticket>()
  readonly #transaction: Transaction

  constructor(transaction: Transaction, ports: Ports, controls: Controls) {
    this.db = transaction.db
    this.now = ports.now()
    this.ports = ports
    this.policy = controls.policy
    this.policyVersion = controls.policyVersion
    this.paused = controls.paused
    this.#transaction = transaction
  }

  /** Starts with the time, so that new rows join the end of their index. */
  newId<Id extends string>(prefix: string): Id {
    return `${prefix}-${this.now.toString(36)}${this.ports.randomText(8)}` as Id
  }

  enqueue(effect: Effect): Promise<void> {
    return this.ports.effects.enqueue(this.#transaction, effect)
  }

  changed(change: Change): void {
    this.#transaction.changed(change)
  }

  submit(candidate: Candidate): void {
    const [threadId] = candidate.trigger.threadIds
    const others = this.submitted.get(threadId)
    if (others) others.push(candidate)
    else this.submitted.set(threadId, [candidate])
  }

  /** The command's one copy of a Ticket that was just read. */
  track(ticket: Ticket): Ticket {
    const known = this.#tickets.get(ticket.id)
    if (!known) this.#tickets.set(ticket.id, ticket)
    return known ?? ticket
  }

  touch(ticket: Ticket): void {
    this.touched.add(ticket)
  }

  async record(ticket: Ticket, happening: Happening): Promise<void> {
    await insertHappening(this.db, ticket.id, this.now, happening)
    this.touch(ticket)
  }

  /** Opens or ends a Ticket. */
  async setOutcome(ticket: Ticket, outcome: Outcome | null): Promise<void> {
    if (ticket.outcome) await tally(this.db, ticket.createdAt, ticket.outcome, -1)
    if (outcome) await tally(this.db, ticket.createdAt, outcome, 1)
    ticket.state = outcome ? 'ended' : 'open'
    ticket.outcome = outcome
    ticket.endedAt = outcome ? this.now : null
  }

  async findTicket(id: TicketId): Promise<Ticket | undefined> {
    const ticket = this.#tickets.get(id) ?? (await findTicket(this.db, id))
    return ticket && this.track(ticket)
  }

  async ticket(id: TicketId): Promise<Ticket> {
    const ticket = await this.findTicket(id)
    if (!ticket) throw new Refusal('not_found', `There is no Ticket ${id}`)
    return ticket
  }

  /** Each Ticket once, by an own Thread where it has one among these. */
  async subscribers(threadIds: ThreadId[]): Promise<Subscriber[]> {
    const byTicket = new Map<TicketId, Subscriber>()
    for (const threadId of threadIds) {
      for (const { ticket, subscription } of await subscribersOf(this.db, threadId)) {
        const role = byTicket.get(ticket.id)?.subscription.role
        if (!role || role === 'context') byTicket.set(ticket.id, { ticket: this.track(ticket), subscription })
      }
    }
    return [...byTicket.values()]
  }

  /** Anything sent by an Assignment that is not running is refused. */
  async running(id: AssignmentId): Promise<{ assignment: Assignment; ticket: Ticket }> {
    const assignment = await findAssignment(this.db, id)
    if (assignment?.state !== 'running') throw new AssignmentOver()
    const ticket = await this.ticket(assignment.ticketId)
    this.touch(ticket)
    return { assignment, ticket }
  }
}

export class AssignmentOver extends Refusal {
  constructor() {
    super('forbidden', 'This Assignment is over, so nothing that it sends counts any more')
  }
}
