import type { MessageId } from '@deepseek-ai/dsh-llm'

/** Most commands end within this, and are better left to. */
const PATIENCE_MS = 1500

/** The messages that wait for the agent's next step. */
export class Steering {
  readonly #waiting = new Map<MessageId, (taken: boolean) => void>()
  #overdue = new AbortController()
  #timer: NodeJS.Timeout | undefined

  /** Aborts once a message has waited too long. Whatever holds up the step should then let go. */
  get overdue(): AbortSignal {
    return this.#overdue.signal
  }

  /** Answers whether the message entered the conversation. */
  expect(id: MessageId): Promise<boolean> {
    this.#timer ??= setTimeout(() => this.#overdue.abort(), PATIENCE_MS)
    return new Promise((resolve) => this.#waiting.set(id, resolve))
  }

  settle(id: MessageId, taken: boolean): void {
    this.#waiting.get(id)?.(taken)
    if (!this.#waiting.delete(id) || this.#waiting.size > 0) return
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (this.overdue.aborted) this.#overdue = new AbortController()
  }

  withdrawAll(): MessageId[] {
    const ids = [...this.#waiting.keys()]
    for (const id of ids) this.settle(id, false)
    return ids
  }
}
