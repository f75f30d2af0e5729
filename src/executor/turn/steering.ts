import type { AssignmentId } from '../../domain/ids.ts'
import type { Delivery } from '../../engine/turns.ts'
import type { Engine } from '../../engine/engine.ts'

/** Messages that come within this time of the first are one delivery. */
const BURST_MS = 150

/** Hands a running turn the Inputs that may interrupt it. */
export class Steering {
  readonly #engine: Engine
  readonly #assignmentId: AssignmentId
  readonly #deliver: (deliveries: Delivery[]) => Promise<boolean>
  readonly #underWay = new Set<Promise<void>>()
  #timer: NodeJS.Timeout | undefined
  #ended = false
  #failure: unknown

  constructor(engine: Engine, assignmentId: AssignmentId, deliver: (deliveries: Delivery[]) => Promise<boolean>) {
    this.#engine = engine
    this.#assignmentId = assignmentId
    this.#deliver = deliver
  }

  /** Something may have arrived. It does not wait for an earlier delivery, so both reach the same step. */
  look(): void {
    if (this.#ended) return
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      const offering = this.#offer()
        .catch((error: unknown) => void (this.#failure = error))
        .finally(() => this.#underWay.delete(offering))
      this.#underWay.add(offering)
    }, BURST_MS)
  }

  /** Once this has answered, the store knows which Inputs the turn took in. */
  async end(): Promise<void> {
    this.#ended = true
    clearTimeout(this.#timer)
    await Promise.all(this.#underWay)
    if (this.#failure) throw this.#failure
  }

  async #offer(): Promise<void> {
    const deliveries = await this.#engine.offerSteering(this.#assignmentId)
    if (deliveries.length === 0 || !(await this.#deliver(deliveries))) return
    await this.#engine.steeringTaken(
      this.#assignmentId,
      deliveries.map(({ input }) => input.id),
    )
  }
}
