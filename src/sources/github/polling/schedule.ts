import { Fault, messageOf } from '../../../domain/problem.ts'
import { backoff, pause } from '../../../support/backoff.ts'
import { RetryLater, type SourceHost } from '../../contract.ts'
import type { Budget } from '../api/budget.ts'

export interface Task {
  /** May answer with a time after which it wants to run again, out of turn. */
  run(signal: AbortSignal): Promise<number | void>
  /** No more often than this. */
  everyMs(): number
  /** When the budget is short, a task waits in proportion to this. */
  patience(): number
}

interface Entry {
  task: Task
  ranAt: number
  readyAt: number
  wakeAt: number
  running: boolean
  failures: number
}

const MOST_AT_ONCE = 4
const LONGEST_SLEEP_MS = 60_000
const LONGEST_BACKOFF_MS = 60_000
const PARTING_MS = 2000
const WAKE_BONUS_MS = 5000
/** A passing 502 is not worth an operator's attention. */
const FAILURES_TO_SHOW = 3

/** Shares one request budget among all polling. With room, each task runs at its own pace; without, the patient wait. */
export class Schedule {
  readonly #budget: Budget
  readonly #host: SourceHost
  readonly #firstBackoffMs: number
  readonly #entries = new Map<string, Entry>()
  readonly #problems = new Map<string, unknown>()
  readonly #running = new Set<Promise<void>>()
  #rouse = () => {}

  constructor(budget: Budget, host: SourceHost, firstBackoffMs: number) {
    this.#budget = budget
    this.#host = host
    this.#firstBackoffMs = firstBackoffMs
  }

  /** Makes the tasks whose keys begin with `kind:` exactly those named. Answers with the names that are new. */
  keep(kind: string, names: string[], create: (name: string) => Task): string[] {
    const wanted = new Set(names.map((name) => `${kind}:${name.toLowerCase()}`))
    for (const key of this.#entries.keys()) {
      if (!key.startsWith(`${kind}:`) || wanted.has(key)) continue
      this.#entries.delete(key)
      this.#solved(key)
    }
    const added = names.filter((name) => !this.#entries.has(`${kind}:${name.toLowerCase()}`))
    for (const name of added) {
      const entry = {
        task: create(name),
        ranAt: performance.now(),
        readyAt: 0,
        wakeAt: Infinity,
        running: false,
        failures: 0,
      }
      this.#entries.set(`${kind}:${name.toLowerCase()}`, entry)
    }
    this.#rouse()
    return added
  }

  /** Runs a task next, and again if it is running now. */
  wake(kind: string, name: string): void {
    const entry = this.#entries.get(`${kind}:${name.toLowerCase()}`)
    if (entry) entry.wakeAt = Math.min(entry.wakeAt, performance.now())
    this.#rouse()
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#rouse(), { once: true })
    this.#show()
    while (!signal.aborted) {
      const wait = this.#running.size >= MOST_AT_ONCE ? Infinity : this.#budget.waitMs() || this.#startNext(signal)
      await new Promise<void>((resolve) => {
        const timer = setTimeout(() => this.#rouse(), Math.min(wait, LONGEST_SLEEP_MS))
        this.#rouse = () => resolve(clearTimeout(timer))
      })
    }
    // What is cut off here is read again after the next start.
    const parted = new AbortController()
    await Promise.race([Promise.all(this.#running), pause(PARTING_MS, parted.signal)])
    parted.abort()
  }

  /** Answers with how long to wait before looking again. */
  #startNext(signal: AbortSignal): number {
    const now = performance.now()
    let next: { key: string; entry: Entry; urgency: number } | undefined
    let soonest = Infinity
    for (const [key, entry] of this.#entries) {
      if (entry.running) continue
      const readyAt = entry.failures > 0 ? entry.readyAt : Math.min(entry.readyAt, entry.wakeAt)
      soonest = Math.min(soonest, readyAt)
      if (readyAt > now) continue
      // Being woken is worth some seconds of waiting, so that a storm of webhooks starves nothing.
      const woken = entry.wakeAt <= now ? now - entry.wakeAt + WAKE_BONUS_MS : 0
      const urgency = Math.max(woken, (now - entry.ranAt) / entry.task.patience())
      if (!next || urgency > next.urgency) next = { key, entry, urgency }
    }
    if (!next) return soonest - now
    const running = this.#perform(next.key, next.entry, signal).finally(() => {
      this.#running.delete(running)
      this.#rouse()
    })
    this.#running.add(running)
    return 0
  }

  async #perform(key: string, entry: Entry, signal: AbortSignal): Promise<void> {
    Object.assign(entry, { running: true, ranAt: performance.now(), wakeAt: Infinity })
    try {
      const againMs = (await entry.task.run(signal)) ?? Infinity
      entry.wakeAt = Math.min(entry.wakeAt, performance.now() + againMs)
      entry.readyAt = entry.ranAt + entry.task.everyMs()
      entry.failures = 0
      this.#solved(key)
    } catch (error) {
      const limited = error instanceof RetryLater
      const wait = backoff(++entry.failures, this.#firstBackoffMs, LONGEST_BACKOFF_MS)
      entry.readyAt = performance.now() + (limited ? error.afterMs : wait)
      if (signal.aborted) return
      if (!limited) this.#host.log.warn({ task: key, error: messageOf(error) }, 'Polling GitHub failed')
      if (
        error instanceof Fault ||
        entry.failures >= FAILURES_TO_SHOW ||
        (limited && error.afterMs > LONGEST_BACKOFF_MS)
      ) {
        this.#problems.set(key, error)
        this.#show()
      }
    } finally {
      entry.running = false
    }
  }

  #solved(key: string): void {
    if (this.#problems.delete(key)) this.#show()
  }

  /** One problem, however many tasks share it. */
  #show(): void {
    const [error] = this.#problems.values()
    if (!error) return this.#host.healthy('polling')
    const fix =
      error instanceof Fault ? error.fix : 'Nothing is lost: polling goes on and catches up when GitHub answers'
    this.#host.unhealthy('polling', messageOf(error), fix)
  }
}
