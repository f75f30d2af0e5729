import type { AssignmentId } from '../domain/ids.ts'
import { type Fault, Refusal } from '../domain/problem.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Budget } from '../domain/usage.ts'
import { AssignmentOver } from '../engine/command.ts'
import type { Grant } from './gateway/gateway.ts'
import type { Host } from './host.ts'
import { settingsFor } from './settings.ts'

/** One Assignment's use of the model: it keeps to the budgets, and remembers why the latest request failed. */
export class ModelUse {
  readonly #host: Host
  readonly #assignmentId: AssignmentId
  readonly #ticket: Ticket
  /** A request is judged only once those before it are counted. */
  counted: Promise<unknown> = Promise.resolve()
  barred: { budget: Budget } | { fault: Fault } | undefined

  constructor(host: Host, assignmentId: AssignmentId, ticket: Ticket) {
    this.#host = host
    this.#assignmentId = assignmentId
    this.#ticket = ticket
  }

  async grant(): Promise<Grant> {
    const { engine, config, log } = this.#host
    const { id, repository } = this.#ticket
    await this.counted
    const bar = await engine.spendingBar(this.#assignmentId)
    if (bar === 'over') throw new AssignmentOver()
    if (bar) {
      this.barred = { budget: bar }
      throw new Refusal('forbidden', `The ${bar}'s token budget is used up`)
    }
    return {
      model: settingsFor(config(), repository).model,
      blocked: (fault) => void (this.barred = { fault }),
      record: (usage) => {
        this.barred = undefined
        const counting = engine
          .recordTicketUsage(id, usage)
          .catch((err) => log.error({ err, ticket: id }, 'Tokens were not counted'))
        this.counted = Promise.all([this.counted, counting]).then(() => {})
      },
    }
  }
}
