import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import { type ChangeListeners, OpenTransaction } from './changes.ts'
import { kyselyOn } from './sqlite-dialect.ts'
import type { Db, Transaction } from './store.ts'

/**
 * How long the first of a batch may wait for the others. Where a commit takes longer, they get as long as it took, or a
 * slow disk would spend nearly all its time on small commits.
 */
const BATCH_MS = { usual: 10, longest: 50 }
/** After so long a batch lets streams and requests have a turn. Nothing else uses its connection meanwhile. */
const STRETCH_MS = 0.5

interface Waiting {
  body(transaction: Transaction): Promise<unknown>
  resolve(result: unknown): void
  reject(error: unknown): void
}

/** Runs waiting transactions one after another, a savepoint each, and makes them durable with one commit. */
export class SharedCommits {
  readonly #database: Database
  readonly #db: Db
  readonly #listeners: ChangeListeners
  readonly #run: Record<'begin' | 'savepoint' | 'release' | 'undo' | 'commit', () => void>
  readonly #waiting: Waiting[] = []
  #draining: Promise<void> | undefined
  #lastCommitMs = 0

  constructor(database: Database, listeners: ChangeListeners) {
    this.#database = database
    this.#db = kyselyOn(database)
    this.#listeners = listeners
    const prepared = (sql: string) => {
      const statement = database.prepare(sql)
      return () => void statement.run()
    }
    this.#run = {
      begin: prepared('begin immediate'),
      savepoint: prepared('savepoint body'),
      release: prepared('release body'),
      undo: prepared('rollback to body'),
      commit: prepared('commit'),
    }
  }

  transact<Result>(body: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      this.#waiting.push({ body, resolve, reject })
      this.#draining ??= this.#drain()
    })
  }

  async idle(): Promise<void> {
    await this.#draining
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      // Lets the requests that are already at the socket join this commit.
      await setImmediate()
      await this.#commitBatch()
    }
    this.#draining = undefined
  }

  async #commitBatch(): Promise<void> {
    const answers: (() => void)[] = []
    const deadline = performance.now() + Math.min(Math.max(BATCH_MS.usual, this.#lastCommitMs), BATCH_MS.longest)
    let taken = 0
    try {
      this.#run.begin()
      let stretchEnd = performance.now() + STRETCH_MS
      for (const waiting of this.#waiting) {
        if (performance.now() > stretchEnd) {
          await setImmediate()
          stretchEnd = performance.now() + STRETCH_MS
        }
        taken++
        answers.push(await this.#attempt(waiting))
        if (performance.now() > deadline) break
      }
      const committing = performance.now()
      this.#run.commit()
      this.#lastCommitMs = performance.now() - committing
    } catch (error) {
      if (this.#database.inTransaction) this.#database.exec('rollback')
      for (const waiting of this.#waiting.splice(0, Math.max(taken, 1))) waiting.reject(error)
      return
    }
    this.#waiting.splice(0, taken)
    for (const answer of answers) answer()
  }

  /** Even a refusal waits for the commit, as it may rest on what an earlier body wrote. */
  async #attempt(waiting: Waiting): Promise<() => void> {
    const transaction = new OpenTransaction(this.#db)
    this.#run.savepoint()
    try {
      const result = await waiting.body(transaction)
      this.#run.release()
      return () => {
        transaction.committed(this.#listeners)
        waiting.resolve(result)
      }
    } catch (error) {
      // On a full disk SQLite rolls back the whole transaction, and so the bodies before this one.
      if (!this.#database.inTransaction) throw error
      this.#run.undo()
      this.#run.release()
      return () => waiting.reject(error)
    }
  }
}
