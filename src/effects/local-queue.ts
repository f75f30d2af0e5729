import type { Insertable } from 'kysely'
import { compiledOnce } from '../store/compiled.ts'
import type { Store, Transaction } from '../store/store.ts'
import type { Tables } from '../store/tables.ts'
import { backoff, LONGEST_TIMER_MS } from '../support/backoff.ts'
import type { Log } from '../support/log.ts'
import type { Effect, EffectHandler, EffectHandlers, EffectKind, EffectQueue } from './effect.ts'

const insertRow = compiledOnce((db, row: Insertable<Tables['effects']>) =>
  db.insertInto('effects').values(row).returning('id'),
)
const deleteRow = compiledOnce((db, { id }: { id: number }) => db.deleteFrom('effects').where('id', '=', id))

/** The effects of one kind that are due: for each key, the rows that one run of its handler settles. */
interface Line {
  handler: EffectHandler
  due: Map<string, number[]>
  urgent: Set<string>
  running: Map<string, Promise<void>>
  failures: Map<string, number>
}

/** For one process: the table makes effects durable, and memory schedules them, so nothing polls. */
export class LocalQueue implements EffectQueue {
  readonly #store: Store
  readonly #log: Log
  readonly #lines = new Map<string, Line>()
  readonly #timers = new Set<NodeJS.Timeout>()
  readonly #stopping = new AbortController()

  constructor(store: Store, log: Log) {
    this.#store = store
    this.#log = log
  }

  async enqueue(transaction: Transaction, { kind, key, runAt = 0, urgent = false }: Effect): Promise<void> {
    const rows = await insertRow(transaction.db, { kind, key, runAt, urgent: urgent ? 1 : 0 })
    const ids = rows.map(({ id }) => id)
    transaction.afterCommit(() => this.#schedule(kind, key, ids, runAt - Date.now(), urgent))
  }

  async start(handlers: EffectHandlers): Promise<void> {
    for (const [kind, handler] of Object.entries(handlers)) {
      this.#lines.set(kind, { handler, due: new Map(), urgent: new Set(), running: new Map(), failures: new Map() })
    }
    for (const row of await this.#store.db.selectFrom('effects').selectAll().orderBy('id').execute()) {
      this.#schedule(row.kind as EffectKind, row.key, [row.id], row.runAt - Date.now(), row.urgent === 1)
    }
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    for (const timer of this.#timers) clearTimeout(timer)
    await Promise.all([...this.#lines.values()].flatMap((line) => [...line.running.values()]))
  }

  #schedule(kind: EffectKind, key: string, ids: number[], delayMs: number, urgent: boolean): void {
    const line = this.#lines.get(kind)
    if (!line || this.#stopping.signal.aborted) return
    if (delayMs > 0) {
      const timer = setTimeout(
        () => {
          this.#timers.delete(timer)
          this.#schedule(kind, key, ids, 0, urgent)
        },
        Math.min(delayMs, LONGEST_TIMER_MS),
      )
      this.#timers.add(timer)
      return
    }
    const due = line.due.get(key)
    if (due) due.push(...ids)
    else line.due.set(key, ids)
    if (urgent) line.urgent.add(key)
    this.#fill(kind, line)
  }

  #fill(kind: EffectKind, line: Line): void {
    for (const keys of [line.urgent, line.due.keys()]) {
      for (const key of keys) {
        if (line.running.size >= line.handler.parallel() || this.#stopping.signal.aborted) return
        if (line.running.has(key)) continue
        const run = this.#run(kind, line, key, line.due.get(key) ?? []).finally(() => {
          line.running.delete(key)
          this.#fill(kind, line)
        })
        line.due.delete(key)
        line.urgent.delete(key)
        line.running.set(key, run)
      }
    }
  }

  async #run(kind: EffectKind, line: Line, key: string, ids: number[]): Promise<void> {
    const { signal } = this.#stopping
    try {
      await line.handler.run(key, signal)
      if (signal.aborted) return
      await this.#store.transact(async ({ db }) => {
        for (const id of ids) await deleteRow(db, { id })
      })
      line.failures.delete(key)
    } catch (err) {
      if (signal.aborted) return
      const failures = (line.failures.get(key) ?? 0) + 1
      line.failures.set(key, failures)
      this.#log.error({ err, kind, key, failures }, 'An effect failed and will run again')
      this.#schedule(kind, key, ids, backoff(failures, 500, 60_000), false)
    }
  }
}
