const ENTRY_OVERHEAD = 200

/** Keeps what was last used, up to a total length of JSON. */
export class Cache<T extends { data: unknown }> {
  readonly #capacity: number
  readonly #entries = new Map<string, { value: T; size: number }>()
  #size = 0

  constructor(capacity: number) {
    this.#capacity = capacity
  }

  get(key: string): T | undefined {
    const entry = this.#entries.get(key)
    if (entry && this.#entries.delete(key)) this.#entries.set(key, entry)
    return entry?.value
  }

  set(key: string, value: T): void {
    this.#delete(key)
    const size = key.length + JSON.stringify(value.data).length + ENTRY_OVERHEAD
    // One huge conversation must not push out the small answers that make polling free.
    if (size > this.#capacity / 16) return
    this.#entries.set(key, { value, size })
    this.#size += size
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= this.#capacity) break
      this.#delete(oldest)
    }
  }

  entries(): [string, T][] {
    return [...this.#entries].map(([key, { value }]) => [key, value])
  }

  #delete(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0
    this.#entries.delete(key)
  }
}
