import type { AssignmentId, TicketId } from '../domain/ids.ts'
import { AssignmentOver } from '../engine/command.ts'
import type { Interruption } from '../engine/assignments.ts'
import { findAssignment, nextPending } from '../store/queries/assignments.ts'
import type { Change } from '../store/store.ts'
import { backoff, pause } from '../support/backoff.ts'
import type { Holds } from './holds.ts'
import type { Host } from './host.ts'
import { Queues } from './queues.ts'
import { type Claim, Run } from './run.ts'
import type { SpareKeeper } from './spare.ts'

interface Slot {
  ticketId: TicketId
  over: AbortController
  /** Absent while the Ticket's earlier Assignment is still being cleared away. */
  run?: Run
}

/** Gives pending Assignments a slot, and ends the workers of those that are over. */
export class Dispatcher {
  /** Whatever uses a Ticket's folder or Session takes its turn here, so that two never do at once. */
  readonly folders = new Queues<TicketId>()
  readonly #host: Host
  readonly #holds: Holds
  readonly #spares: SpareKeeper
  readonly #slots = new Map<AssignmentId, Slot>()
  #woken = new AbortController()

  constructor(host: Host, holds: Holds, spares: SpareKeeper) {
    this.#host = host
    this.#holds = holds
    this.#spares = spares
  }

  get working(): number {
    return this.#slots.size
  }

  wake(): void {
    this.#woken.abort()
  }

  /** Runs until the service stops, and then until every worker is gone. */
  async dispatch(): Promise<void> {
    const { stopping, store, log } = this.#host
    const unlisten = store.onChange((change) => this.#heard(change))
    stopping.addEventListener('abort', () => this.wake())
    while (!stopping.aborted) {
      const { signal } = (this.#woken = new AbortController())
      try {
        await this.#endThoseOver()
        await this.#fillSlots()
        await pause(3_600_000, signal)
      } catch (err) {
        log.error({ err }, 'Assignments could not be dispatched')
        await pause(1000, stopping)
      }
    }
    unlisten()
    for (const { over } of this.#slots.values()) over.abort(stopping.reason)
    await this.folders.drained()
  }

  #heard(change: Change): void {
    if (change.type === 'assignments') this.wake()
    for (const { ticketId, run } of this.#slots.values()) {
      if (change.type === 'status' || (change.type === 'ticket' && change.id === ticketId)) run?.look()
    }
  }

  async #endThoseOver(): Promise<void> {
    for (const [id, { over }] of this.#slots) {
      if ((await findAssignment(this.#host.store.db, id))?.state !== 'running') over.abort(new AssignmentOver())
    }
  }

  async #fillSlots(): Promise<void> {
    const { engine, store, node, config, stopping } = this.#host
    while (!stopping.aborted && this.#slots.size < config().executor.maxWorkers) {
      if (!(await nextPending(store.db, node)) || !(await this.#holds.mayLaunch())) return
      const claim = await engine.claimAssignment(node)
      if (!claim) return
      const { assignment, ticket } = claim
      const slot: Slot = { ticketId: ticket.id, over: new AbortController() }
      this.#slots.set(assignment.id, slot)
      void this.folders.run(ticket.id, () => this.#play(claim, slot))
    }
  }

  async #play(claim: Claim, slot: Slot): Promise<void> {
    const { assignment, ticket } = claim
    let interruption: Interruption | undefined
    try {
      slot.run = new Run(this.#host, this.#holds, claim, this.#spares.adopt(ticket), slot.over)
      interruption = await slot.run.play()
    } catch (err) {
      this.#host.log.error({ err, ticket: ticket.id }, 'An Assignment could not be run')
      interruption = { type: 'crash', cause: String(err) }
    }
    if (interruption) await this.#interrupt(claim, interruption)
    this.#slots.delete(assignment.id)
    this.wake()
  }

  /** Until the store has it, the Ticket would look as if it were being worked on. */
  async #interrupt({ assignment, ticket }: Claim, interruption: Interruption): Promise<void> {
    const { engine, log, stopping } = this.#host
    log.info({ ticket: ticket.id, ...interruption }, 'An Assignment was interrupted')
    for (let failures = 1; ; failures++) {
      try {
        return await engine.interruptAssignment(assignment.id, interruption)
      } catch (err) {
        log.error({ err, ticket: ticket.id }, 'An interruption could not be recorded')
        if (stopping.aborted) return
        await pause(backoff(failures, 1000, 30_000), stopping)
      }
    }
  }
}
