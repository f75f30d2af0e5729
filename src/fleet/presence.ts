import { Fault } from '../domain/problem.ts'
import { SILENCE_LIMIT_MS } from '../store/postgres.ts'
import { backoff, pause } from '../support/backoff.ts'
import type { Log } from '../support/log.ts'
import { NodeSession } from './node-session.ts'

const LEAD_RETRY_MS = 1000

export const aliveLock = (node: string): string => `alive ${node}`

interface Options {
  url: string
  node: string
  log: Log
  heard(message: string): void
}

/** Keeps this node's session, and with it the lock that says that it is alive. */
export class Presence {
  readonly #options: Options
  readonly #leaving = new AbortController()
  #session: NodeSession
  #keeping: Promise<void> | undefined

  private constructor(options: Options, session: NodeSession) {
    this.#options = options
    this.#session = session
  }

  static async open(options: Options): Promise<Presence> {
    return new Presence(options, await connect(options))
  }

  /** It may have ended: then it grants no lock. */
  get session(): NodeSession {
    return this.#session
  }

  /** After each loss, connects again and calls `returned` until that has gone through. */
  keep(returned: () => Promise<void>): void {
    const { signal } = this.#leaving
    const { log } = this.#options
    this.#keeping = (async () => {
      for (let failures = 0; ;) {
        await this.#session.ended()
        if (signal.aborted) return
        if (failures === 0) log.warn('Lost the connection to PostgreSQL')
        try {
          this.#session = await connect(this.#options)
          await returned()
          log.info('Connected to PostgreSQL again')
          failures = 0
          if (signal.aborted) this.#session.close()
        } catch {
          this.#session.close()
          await pause(backoff(++failures, 200, 1000), signal)
        }
      }
    })()
  }

  /** Runs the job if no other node is, and answers whether it ran to its end with the lock still held. */
  async alone(job: string, signal: AbortSignal, run: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
    const session = this.#session
    if (!(await session.tryLock(job))) return false
    const either = AbortSignal.any([signal, session.signal])
    try {
      await run(either)
      return !either.aborted
    } finally {
      await session.unlock(job)
    }
  }

  async lead(job: string, signal: AbortSignal, run: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const failed = (err: unknown) => this.#options.log.error({ err, job }, 'A job failed and will run again')
    while (!signal.aborted && !(await this.alone(job, signal, run).catch(failed))) await pause(LEAD_RETRY_MS, signal)
  }

  async leave(): Promise<void> {
    this.#leaving.abort()
    this.#session.close()
    await this.#keeping
  }
}

/** The lock of an earlier life of this node goes at the latest when the server ends that session. */
async function connect(options: Options): Promise<NodeSession> {
  const { url, node } = options
  const session = await NodeSession.open(url, (message) => options.heard(message))
  const deadline = performance.now() + SILENCE_LIMIT_MS + 2000
  while (!(await session.tryLock(aliveLock(node)))) {
    if (session.signal.aborted || performance.now() > deadline) {
      session.close()
      throw new Fault(
        `Another process is running as the node ${node}`,
        'Stop it, or give this one a stateDir of its own',
      )
    }
    await pause(100)
  }
  return session
}
