import { fromKysely, PgBoss } from 'pg-boss'
import { SILENCE_LIMIT_MS } from '../store/postgres.ts'
import type { Transaction } from '../store/store.ts'
import { pause } from '../support/backoff.ts'
import type { Log } from '../support/log.ts'
import {
  type Effect,
  EFFECT_KINDS,
  type EffectHandler,
  type EffectHandlers,
  type EffectKind,
  type EffectQueue,
} from './effect.ts'

/** Runs the job unless another node is running it, and answers whether it ran to its end. */
type Alone = (job: string, signal: AbortSignal, run: (signal: AbortSignal) => Promise<void>) => Promise<boolean>

const DAY_SECONDS = 86_400
/** An effect is often asked for by the handler that is just about to finish with the same key. */
const BRIEF_WAITS_MS = [10, 40, 200]
const TRY_AGAIN_MS = 1000
const RESTAFF_MS = 500

/** A notification wakes a worker for a new effect; the poll finds those that were waiting for their time. */
const POLLING = { pollingIntervalSeconds: 4, notifyPollingIntervalSeconds: 4 }

const QUEUE = {
  notify: true,
  // An effect is never given up.
  retryLimit: 1_000_000,
  retryDelay: 1,
  retryBackoff: true,
  retryDelayMax: 10,
  // The least that pg-boss allows: so long does a dead node's effect wait for another.
  heartbeatSeconds: 10,
  expireInSeconds: 3600,
  retentionSeconds: 3650 * DAY_SECONDS,
  deleteAfterSeconds: 3600,
}

/** For several nodes: pg-boss carries the effects, and an advisory lock keeps two handlers off the same key. */
export class BossQueue implements EffectQueue {
  readonly #boss: PgBoss
  readonly #alone: Alone
  readonly #log: Log
  readonly #stopping = new AbortController()
  readonly #workers: Record<EffectKind, string[]> = { evaluate: [], write: [], wake: [] }
  #staffing: Promise<void> | undefined

  private constructor(boss: PgBoss, alone: Alone, log: Log) {
    this.#boss = boss
    this.#alone = alone
    this.#log = log
  }

  static async open(url: string, alone: Alone, log: Log): Promise<BossQueue> {
    const boss = new PgBoss({
      connectionString: url,
      max: 4,
      options: `-c idle_in_transaction_session_timeout=${SILENCE_LIMIT_MS}`,
      useListenNotify: true,
      schedule: false,
      superviseIntervalSeconds: 2,
      monitorIntervalSeconds: 2,
      maintenanceIntervalSeconds: 600,
    })
    boss.on('error', (err) => log.debug({ err }, 'pg-boss failed and will try again'))
    await boss.start()
    for (const kind of EFFECT_KINDS) await boss.createQueue(kind, QUEUE)
    return new BossQueue(boss, alone, log)
  }

  async enqueue({ db }: Pick<Transaction, 'db'>, effect: Effect): Promise<void> {
    await this.#boss.send(effect.kind, { key: effect.key }, { ...sendOptions(effect), db: fromKysely(db) })
  }

  async start(handlers: EffectHandlers): Promise<void> {
    await this.#staff(handlers)
    this.#staffing = this.#keepStaffed(handlers)
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    await this.#staffing
    await this.#boss.stop({ timeout: 10_000 })
  }

  async #keepStaffed(handlers: EffectHandlers): Promise<void> {
    const { signal } = this.#stopping
    for (;;) {
      await pause(RESTAFF_MS, signal)
      if (signal.aborted) return
      await this.#staff(handlers).catch((err: unknown) => this.#log.warn({ err }, 'pg-boss could not add a worker'))
    }
  }

  /** One pg-boss worker for each key at once. One that is let go finishes its effect first. */
  async #staff(handlers: EffectHandlers): Promise<void> {
    for (const kind of EFFECT_KINDS) {
      const [workers, wanted] = [this.#workers[kind], handlers[kind].parallel()]
      for (const id of workers.splice(wanted)) await this.#boss.offWork(kind, { id, wait: false })
      while (workers.length < wanted) {
        const worker = await this.#boss.work<{ key: string }>(kind, POLLING, async ([job]) => {
          if (job) await this.#run(kind, handlers[kind], job.data.key)
          // Or it would sleep with a backlog waiting.
          this.#boss.notifyWorker(worker)
        })
        workers.push(worker)
      }
    }
  }

  async #run(kind: EffectKind, handler: EffectHandler, key: string): Promise<void> {
    const { signal } = this.#stopping
    try {
      for (const waitMs of BRIEF_WAITS_MS) {
        if (!signal.aborted && (await this.#alone(`${kind} ${key}`, signal, (held) => handler.run(key, held)))) return
        await pause(waitMs, signal)
      }
    } catch (err) {
      this.#log.error({ err, kind, key }, 'An effect failed and will run again')
      throw err
    }
    await this.#boss.send(kind, { key }, sendOptions({ kind, key, runAt: Date.now() + TRY_AGAIN_MS }))
  }
}

function sendOptions({ runAt, urgent }: Effect) {
  return { priority: urgent ? 1 : 0, ...(runAt && { startAfter: new Date(runAt) }) }
}
