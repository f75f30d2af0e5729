import { once } from 'node:events'
import pg from 'pg'
import { SILENCE_LIMIT_MS } from '../store/postgres.ts'

const PING_INTERVAL_MS = 1500
/** A node gives up its locks before the server would, so that two never believe that they hold the same one. */
const GIVE_UP_AFTER_MS = SILENCE_LIMIT_MS - 1500
const CHANNEL = 'dsh_superagent'

/**
 * A node's one lasting connection. PostgreSQL ends it when the node dies or falls silent, and its advisory locks go
 * with it: that is all the membership and leadership there is.
 */
export class NodeSession {
  readonly #client: pg.Client
  readonly #ending = new AbortController()
  /** A session may take its own lock twice, so this keeps two parts of one process apart. */
  readonly #held = new Set<string>()
  #lastQuery: Promise<unknown> = Promise.resolve()
  #watchdog: NodeJS.Timeout | undefined

  private constructor(url: string) {
    this.#client = new pg.Client({ connectionString: url, connectionTimeoutMillis: GIVE_UP_AFTER_MS })
    this.#client.on('error', () => this.close())
  }

  static async open(url: string, heard: (message: string) => void): Promise<NodeSession> {
    const session = new NodeSession(url)
    let self: number | undefined
    session.#client.on('notification', ({ processId, payload }) => processId !== self && payload && heard(payload))
    try {
      await session.#client.connect()
      self = await session.#ask<number>('select pg_backend_pid()')
      await session.#ask(`set idle_session_timeout = ${SILENCE_LIMIT_MS}`)
      await session.#ask(`listen ${CHANNEL}`)
    } catch (error) {
      session.close()
      throw error
    }
    const pings = setInterval(() => void session.#ask('select 1').catch(() => {}), PING_INTERVAL_MS)
    session.signal.addEventListener('abort', () => clearInterval(pings))
    return session
  }

  /** Aborted once the session, and so every lock, may be gone. */
  get signal(): AbortSignal {
    return this.#ending.signal
  }

  async ended(): Promise<void> {
    if (!this.signal.aborted) await once(this.signal, 'abort')
  }

  async tryLock(name: string): Promise<boolean> {
    if (this.#held.has(name)) return false
    this.#held.add(name)
    const locked = await this.#ask<boolean>('select pg_try_advisory_lock(hashtextextended($1, 0))', [name]).catch(
      () => false,
    )
    if (!locked) this.#held.delete(name)
    return locked === true
  }

  async unlock(name: string): Promise<void> {
    await this.#ask('select pg_advisory_unlock(hashtextextended($1, 0))', [name]).catch(() => {})
    this.#held.delete(name)
  }

  /** Tells the other nodes. A message that is lost costs time and nothing else. */
  async tell(message: string): Promise<void> {
    await this.#ask('select pg_notify($1, $2)', [CHANNEL, message]).catch(() => {})
  }

  close(): void {
    if (this.signal.aborted) return
    clearTimeout(this.#watchdog)
    this.#ending.abort(new Error('This node lost its connection to PostgreSQL'))
    this.#client.connection.stream.destroy()
  }

  /** Each answer proves that the server still knew us when the question left. */
  #ask<Value>(text: string, values?: string[]): Promise<Value | undefined> {
    const answer = this.#lastQuery.then(async () => {
      this.signal.throwIfAborted()
      const askedAt = performance.now()
      const { rows } = await this.#client.query<[Value]>({ text, values, rowMode: 'array' })
      clearTimeout(this.#watchdog)
      this.#watchdog = setTimeout(() => this.close(), askedAt + GIVE_UP_AFTER_MS - performance.now()).unref()
      return rows[0]?.[0]
    })
    this.#lastQuery = answer.catch(() => this.close())
    return answer
  }
}
