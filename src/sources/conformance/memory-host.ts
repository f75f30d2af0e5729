import { triggerIdOf } from '../../domain/ids.ts'
import { Fault } from '../../domain/problem.ts'
import type { Json, RepositoryRef } from '../../domain/trigger.ts'
import type { FilteredEvent, Received, SourceEvent, SourceHost, SourceLog, SubscribedThread } from '../contract.ts'

export interface MemoryHostSettings {
  name?: string
  baseDir?: string
  /** Values by variable name. */
  secrets?: Record<string, string>
  now?: () => number
  /** The names of each Source's repositories, by Source. */
  repositories?: Record<string, string[]>
  /** The allowed list. */
  listed?: string[]
}

/** A host for testing a kind alone. What it holds outlives any instance, as the store does. */
export class MemoryHost implements SourceHost {
  readonly name: string
  readonly baseDir: string
  readonly now: () => number
  /** The Triggers, in order of arrival. */
  readonly events: SourceEvent[] = []
  readonly filtered = new Map<string, FilteredEvent>()
  /** What the Source shows as wrong now, by topic. */
  readonly problems = new Map<string, { message: string; fix: string }>()
  readonly concealed = new Set<string>()
  readonly busyThreads = new Set<string>()
  readonly allowed: Set<string>
  readonly logged: { level: string; message: string; fields: object }[] = []
  readonly log: SourceLog = {
    debug: (fields, message) => this.logged.push({ level: 'debug', message, fields }),
    info: (fields, message) => this.logged.push({ level: 'info', message, fields }),
    warn: (fields, message) => this.logged.push({ level: 'warn', message, fields }),
    error: (fields, message) => this.logged.push({ level: 'error', message, fields }),
  }
  /** So many of the next commits that hold a new Trigger fail, changing nothing. */
  failingCommits = 0

  readonly #settings: MemoryHostSettings
  readonly #known = new Set<string>()
  readonly #positions = new Map<string, Json>()
  readonly #subscriptions = new Map<string, SubscribedThread>()
  readonly #listeners = new Set<() => void>()

  constructor(settings: MemoryHostSettings = {}) {
    this.#settings = settings
    this.name = settings.name ?? 'test'
    this.baseDir = settings.baseDir ?? process.cwd()
    this.now = settings.now ?? Date.now
    this.allowed = new Set(settings.listed)
  }

  /** Stands for a Ticket subscribing to the Thread, or with `open: false` for its end. */
  subscribe(key: string, state: Partial<Omit<SubscribedThread, 'key'>> = {}): void {
    const fresh = { key, open: true, since: this.now(), lastAt: this.now() }
    this.#subscriptions.set(key, { ...fresh, ...this.#subscriptions.get(key), ...state })
    for (const listener of this.#listeners) listener()
  }

  secret(variable: string): string {
    const value = this.#settings.secrets?.[variable]
    if (!value) throw new Fault(`${variable} is not set`, `Set ${variable}`)
    this.conceal(value)
    return value
  }

  conceal(value: string): void {
    this.concealed.add(value)
  }

  async receive(events: (SourceEvent | FilteredEvent)[], positions: Record<string, Json> = {}): Promise<Received[]> {
    if (this.failingCommits > 0 && events.some((event) => !('filtered' in event) && !this.#known.has(event.id))) {
      this.failingCommits--
      throw new Error('The commit failed')
    }
    for (const [key, value] of Object.entries(positions)) {
      if (value === null) this.#positions.delete(key)
      else this.#positions.set(key, structuredClone(value))
    }
    return events.map((event) => ({ triggerId: triggerIdOf(this.name, event.id), status: this.#store(event) }))
  }

  #store(event: SourceEvent | FilteredEvent): Received['status'] {
    if (this.#known.has(event.id)) return 'duplicate'
    if ('filtered' in event) {
      this.filtered.set(event.id, event)
      return 'filtered'
    }
    this.filtered.delete(event.id)
    this.#known.add(event.id)
    this.events.push(structuredClone(event))
    for (const { key } of event.threads) {
      const subscription = this.#subscriptions.get(key)
      if (subscription) subscription.lastAt = Math.max(subscription.lastAt, event.at)
    }
    return 'stored'
  }

  async position(key: string): Promise<Json | undefined> {
    return structuredClone(this.#positions.get(key))
  }

  async positions(prefix: string): Promise<Record<string, Json>> {
    return structuredClone(Object.fromEntries([...this.#positions].filter(([key]) => key.startsWith(prefix))))
  }

  async known(eventId: string): Promise<boolean> {
    return this.#known.has(eventId)
  }

  async subscribedThreads(since: number): Promise<SubscribedThread[]> {
    return structuredClone([...this.#subscriptions.values()].filter((thread) => thread.open || thread.lastAt > since))
  }

  async subscribed(threadKey: string): Promise<SubscribedThread | undefined> {
    return structuredClone(this.#subscriptions.get(threadKey))
  }

  async busy(threadKey: string): Promise<boolean> {
    return this.busyThreads.has(threadKey)
  }

  onSubscriptions(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  async listed(actorId: string): Promise<boolean> {
    return this.allowed.has(actorId)
  }

  async repositories(reference: string): Promise<RepositoryRef[]> {
    const [source, name] = referenceParts(reference)
    const names = this.#settings.repositories?.[source]
    if (!names) throw new Fault(`There is no Source named ${source}`, 'Name one of `sources`')
    return (name ? [name] : names).map((each) => ({ source, name: each }))
  }

  channel(reference: string): { source: string; thread: string; address: Json } {
    const [source, target] = referenceParts(reference)
    return { source, thread: target, address: { target } }
  }

  unhealthy(topic: string, message: string, fix: string): void {
    this.problems.set(topic, { message, fix })
  }

  healthy(topic: string): void {
    this.problems.delete(topic)
  }
}

function referenceParts(reference: string): [source: string, rest: string] {
  const [source = '', ...rest] = reference.split(':')
  return [source, rest.join(':')]
}
