import type { PostgresStore } from '../store/postgres.ts'
import type { Change } from '../store/store.ts'

/** A notification holds less than 8,000 bytes. */
const MAX_BYTES = 7000
const GATHER_MS = 5

/** Carries changes between nodes, after their commit so that no commit waits for another's notification. */
export class ChangeRelay {
  readonly #store: PostgresStore
  readonly #tell: (message: string) => Promise<void>
  readonly #outgoing = new Set<string>()
  #announcing = false
  #timer: NodeJS.Timeout | undefined

  constructor(store: PostgresStore, tell: (message: string) => Promise<void>) {
    this.#store = store
    this.#tell = tell
  }

  /** Answers the way to stop, which sends what is left. */
  start(): () => Promise<void> {
    const stop = this.#store.onChange((change) => {
      if (this.#announcing) return
      this.#outgoing.add(JSON.stringify(change))
      this.#timer ??= setTimeout(() => void this.#send(), GATHER_MS)
    })
    return () => (stop(), this.#send())
  }

  heard(message: string): void {
    this.#announce(message.split('\n').map((line) => JSON.parse(line)))
  }

  /** A node may die between a commit and its notification, or this one may not have been listening. */
  missedSome(): void {
    this.#announce([{ type: 'assignments' }, { type: 'subscriptions' }, { type: 'status' }])
  }

  #announce(changes: Change[]): void {
    this.#announcing = true
    try {
      this.#store.announce(changes)
    } finally {
      this.#announcing = false
    }
  }

  async #send(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const messages: string[] = []
    for (const line of this.#outgoing) {
      const joined = `${messages.at(-1)}\n${line}`
      if (messages.length > 0 && Buffer.byteLength(joined) <= MAX_BYTES) messages[messages.length - 1] = joined
      else if (Buffer.byteLength(line) <= MAX_BYTES) messages.push(line)
    }
    this.#outgoing.clear()
    for (const message of messages) await this.#tell(message)
  }
}
