import { z } from 'zod'
import { backoff, pause } from '../../../support/backoff.ts'
import { RetryLater } from '../../contract.ts'
import { unlessGone } from '../api/errors.ts'
import { lasting } from '../api/lasting.ts'
import { time } from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import type { Intake } from '../intake/intake.ts'
import type { Conversation } from '../names.ts'
import type { Task } from './schedule.ts'

/** Enough of a list's item to tell that its conversation changed. */
const change = z
  .object({
    id: z.number(),
    updated_at: time,
    number: z.int().optional(),
    comments: z.int().optional(),
    issue_url: z.string().optional(),
    pull_request_url: z.string().optional(),
  })
  .transform((item) => ({
    number: item.number ?? Number((item.issue_url ?? item.pull_request_url)?.split('/').at(-1)),
    at: item.updated_at,
    version: `${item.id} ${item.updated_at} ${item.comments}`,
  }))
const changes = lasting(z.array(change))

/** A conversation that changed `at` some time, and is to be read when `dueAt` comes. */
interface Unread {
  at: number
  dueAt: number
  failures: number
  error?: unknown
}

const NEWEST = 'sort=updated&direction=desc&per_page=30'
/** Nearly everything moves its conversation to the top of this list. */
const MAIN_FEED = `issues?state=all&${NEWEST}`
/** GitHub does not promise that of edits and reviews. */
const OTHER_FEEDS = [`issues/comments?${NEWEST}`, `pulls/comments?${NEWEST}`, `pulls?state=all&${NEWEST}`]

/** A second change in the same second leaves the list as it was, and a fresh one may not be readable yet. */
export const SETTLING_MS = 4000
const SHORTEST_RECHECK_MS = 500
const LONGEST_BACKOFF_MS = 60_000
const ACTIVE_MS = 5 * 60_000
const MOST_PATIENCE = 30
const GLANCES_PER_SWEEP = 15

/** Finds the conversations of one repository that changed: often by one request, now and then by all four. */
export class RepositoryWatch {
  readonly #connection: Connection
  readonly #intake: Intake
  readonly #repository: string
  readonly #changed: (conversation: Conversation) => void
  readonly #seen = new Map<string, Set<string>>()
  readonly #unread = new Map<number, Unread>()
  #activeAt?: number

  constructor(
    connection: Connection,
    intake: Intake,
    repository: string,
    changed: (conversation: Conversation) => void,
  ) {
    this.#connection = connection
    this.#intake = intake
    this.#repository = repository
    this.#changed = changed
  }

  readonly glance: Task = {
    everyMs: () => this.#connection.options.polling.seconds * 1000,
    patience: () => {
      const idle = this.#activeAt === undefined ? 0 : this.#connection.api.now() - this.#activeAt
      return Math.min(MOST_PATIENCE, Math.max(1, idle / ACTIVE_MS))
    },
    run: async (signal) => {
      await this.#look(MAIN_FEED)
      await this.#readChanged(signal)
    },
  }

  readonly sweep: Task = {
    everyMs: () => this.glance.everyMs() * GLANCES_PER_SWEEP,
    patience: () => this.glance.patience() * GLANCES_PER_SWEEP,
    run: async (signal) => {
      const begun = this.#connection.api.now()
      await this.#look(MAIN_FEED)
      // A repository can have its issues or its pull requests turned off.
      for (const feed of OTHER_FEEDS) await this.#look(feed).catch(unlessGone)
      await this.#readChanged(signal)
      const unread = [...this.#unread.values()]
      const stuck = unread.find(({ error }) => error)
      if (stuck) throw stuck.error
      // Until a conversation is read, its earlier changes may lie anywhere after the old position.
      if (unread.every(({ dueAt }) => dueAt > 0)) await this.#intake.positions.advance(this.#repository, begun)
    },
  }

  async #look(feed: string): Promise<void> {
    const since = await this.#intake.positions.since(this.#repository)
    const enough = ({ at }: { at: number }) => at < since
    const items = await this.#connection.api.list(`/repos/${this.#repository}/${feed}`, changes, { enough })
    const recent = items.filter((item) => !enough(item))
    this.#activeAt = Math.max(this.#activeAt ?? 0, items[0]?.at ?? 0)
    for (const { number, at, version } of recent.toReversed()) {
      if (this.#seen.get(feed)?.has(version)) continue
      this.#unread.set(number, { at: Math.max(at, this.#unread.get(number)?.at ?? 0), dueAt: 0, failures: 0 })
    }
    this.#seen.set(feed, new Set(recent.map(({ version }) => version)))
  }

  async #readChanged(signal: AbortSignal): Promise<void> {
    const due = [...this.#unread].filter(([, { dueAt }]) => dueAt <= performance.now())
    for (const [index, [number, entry]] of due.entries()) {
      if (index > 0) await pause(this.#connection.api.budget.waitMs(), signal)
      signal.throwIfAborted()
      await this.#read({ repository: this.#repository, number }, entry)
    }
  }

  /** A conversation that cannot be read holds back the read position, and no other conversation. */
  async #read(conversation: Conversation, entry: Unread): Promise<void> {
    const age = this.#connection.api.now() - entry.at
    try {
      await this.#intake.read(conversation)
    } catch (error) {
      if (error instanceof RetryLater) throw error
      entry.error = error
      entry.dueAt = performance.now() + backoff(++entry.failures, this.glance.everyMs(), LONGEST_BACKOFF_MS)
      return
    }
    if (entry.dueAt === 0 || entry.error) this.#changed(conversation)
    Object.assign(entry, { dueAt: performance.now() + Math.max(SHORTEST_RECHECK_MS, age), error: undefined })
    if (age > SETTLING_MS && this.#unread.get(conversation.number) === entry) this.#unread.delete(conversation.number)
  }
}
