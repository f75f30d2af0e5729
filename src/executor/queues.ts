/** Runs work one at a time for each key, in the order in which it came. */
export class Queues<Key> {
  readonly #last = new Map<Key, Promise<unknown>>()

  run<Result>(key: Key, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work)
    const forget = () => {
      if (this.#last.get(key) === settled) this.#last.delete(key)
    }
    const settled = result.then(forget, forget)
    this.#last.set(key, settled)
    return result
  }

  has(key: Key): boolean {
    return this.#last.has(key)
  }

  async drained(): Promise<void> {
    while (this.#last.size > 0) await Promise.all(this.#last.values())
  }
}
