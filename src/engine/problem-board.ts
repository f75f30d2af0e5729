import { Fault, messageOf } from '../domain/problem.ts'
import { listProblems } from '../store/queries/problems.ts'
import type { Store } from '../store/store.ts'
import type { Log } from '../support/log.ts'
import type { Secrets } from '../support/secrets.ts'
import type { Engine } from './engine.ts'

/** Raises and clears system problems. Saying what is already so costs nothing, so callers say it after every attempt. */
export class ProblemBoard {
  readonly #store: Store
  readonly #engine: Engine
  readonly #secrets: Secrets
  readonly #log: Log
  #shown = new Map<string, string>()
  /** Changes are stored in the order in which they were made. */
  #saving = Promise.resolve()

  constructor(store: Store, engine: Engine, secrets: Secrets, log: Log) {
    this.#store = store
    this.#engine = engine
    this.#secrets = secrets
    this.#log = log
  }

  /** Takes in what an earlier run, or another node, has raised or cleared. */
  async refresh(): Promise<void> {
    const saving = this.#saving
    await saving
    const problems = await listProblems(this.#store.db)
    if (saving === this.#saving) this.#shown = new Map(problems.map(({ key, message }) => [key, message]))
  }

  saved(): Promise<void> {
    return this.#saving
  }

  has(key: string): boolean {
    return this.#shown.has(key)
  }

  raise(key: string, cause: string, fix: string): void {
    const message = this.#secrets.mask(cause)
    if (this.#shown.get(key) === message) return
    this.#shown.set(key, message)
    this.#log.warn({ problem: key, fix }, message)
    this.#save(() => this.#engine.raiseProblem({ key, message, fix }))
  }

  /** `fix` is for an error that brings none of its own. */
  raiseError(key: string, context: string, error: unknown, fix: string): void {
    this.raise(key, `${context}: ${messageOf(error)}`, error instanceof Fault ? error.fix : fix)
  }

  clear(key: string): void {
    if (!this.#shown.delete(key)) return
    this.#log.info({ problem: key }, 'Resolved')
    this.#save(() => this.#engine.clearProblem(key))
  }

  clearWhere(matches: (key: string) => boolean): void {
    for (const key of this.#shown.keys()) if (matches(key)) this.clear(key)
  }

  #save(command: () => Promise<void>): void {
    this.#saving = this.#saving
      .then(command)
      .catch((err) => this.#log.error({ err }, 'A problem could not be recorded'))
  }
}
