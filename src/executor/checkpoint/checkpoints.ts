import type { Assignment } from '../../domain/ticket.ts'
import type { Directory } from '../directory/directory.ts'
import type { Host } from '../host.ts'
import { saveCheckpoint, takesCheckpoints } from './save.ts'

/** One Assignment's checkpoints. What they cannot hold is shown on the Ticket, once. */
export class Checkpoints {
  readonly #host: Host
  readonly #assignment: Assignment
  readonly #shown = new Set<string>()
  /** The directory, once a turn has begun in it whose end no checkpoint holds. */
  #unsaved: Directory | undefined

  constructor(host: Host, assignment: Assignment) {
    this.#host = host
    this.#assignment = assignment
  }

  turnBegan(directory: Directory): void {
    if (takesCheckpoints(this.#host)) this.#unsaved = directory
  }

  async turnEnded(signal: AbortSignal): Promise<void> {
    if (await this.save(signal)) this.#unsaved = undefined
  }

  /** Answers whether it saved one. The work is still in the directory, so a failure is no reason to fail the turn. */
  async save(signal: AbortSignal): Promise<boolean> {
    const { id, ticketId } = this.#assignment
    if (!this.#unsaved) return false
    try {
      for (const lack of await saveCheckpoint(this.#host, id, this.#unsaved, signal)) {
        if (!this.#shown.has(lack)) await this.#host.engine.recordRefusal(id, 'checkpoint', lack)
        this.#shown.add(lack)
      }
      return true
    } catch (err) {
      this.#host.log.warn({ err, ticket: ticketId }, 'No checkpoint was saved')
      return false
    }
  }
}
