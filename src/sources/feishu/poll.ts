import { backoff, pause } from '../../support/backoff.ts'
import { RetryLater, type SourceHost } from '../contract.ts'
import type { Api } from './api.ts'
import { groupsOf } from './chats.ts'
import { Declined, declined, explain, nothingIfDeclined } from './errors.ts'
import { messagesSince } from './history.ts'
import type { Intake } from './intake.ts'
import type { Message } from './message.ts'
import { OldTopics, SELDOM_MS } from './old-topics.ts'
import { modeOf, type Options } from './options.ts'
import { DAY, type Entry, HOUR, isSilentDirectChat, MINUTE, Positions } from './positions.ts'

/** History may show a message late, and its clock is not ours. */
const OVERLAP_MS = MINUTE
/** A socket can be dead for a ping's interval and timeout before that shows. */
const UNNOTICED_MS = 5 * MINUTE
/** A reply does not bring its topic up in a chat's history, so a recovery looks this far back for topics. */
const UNKNOWN_TOPICS_MS = DAY
const QUIET_TOPICS_MS = 3 * DAY
const ENDED_TICKETS_MS = 30 * DAY
/** The pause between two polls is this share of the time that a conversation has been quiet. */
const SHARE_OF_AGE = 0.1

/** The topics that matter now, with the longest pause between polls of each that is watched. */
type Topics = (Entry<'topic'> & { id: string; slowestMs?: number })[]

/** Reads history: everything after a gap in the long connection, and otherwise the less the quieter it is. */
export class Poller {
  readonly #options: Options
  readonly #host: SourceHost
  readonly #api: Api
  readonly #intake: Intake
  readonly #positions: Positions
  readonly #oldTopics: OldTopics
  #connected = false
  /** The chats read in full since the last gap. */
  #recovered = new Set<string>()
  #groupsListed = false
  #wake = new AbortController()
  #tidiedAt = 0
  readonly #polledAt = new Map<string, number>()
  readonly #failing = new Map<string, { failures: number; retryAt: number }>()

  constructor(options: Options, host: SourceHost, api: Api, intake: Intake) {
    this.#options = options
    this.#host = host
    this.#api = api
    this.#intake = intake
    this.#positions = new Positions(host)
    this.#oldTopics = new OldTopics(api, this.#positions)
  }

  /** Begins at the present in chats that are new to the configuration, and forgets those that left it. */
  async prepare(): Promise<void> {
    const now = this.#now()
    for (const [id, { direct }] of await this.#positions.all('chat')) {
      if (modeOf(this.#options, { id, direct }) === 'ignore') await this.#positions.set('chat', id, null)
    }
    await this.#addGroups(Object.keys(this.#options.chats), now)
    if (!(await this.#positions.get('listening', 'app')))
      await this.#positions.set('listening', 'app', { since: now, at: now })
  }

  connected(): void {
    this.#connected = true
    this.missed()
    this.#failing.clear()
    this.#wake.abort()
  }

  /** Some message did not get in: the next round reads everything again. */
  missed(): void {
    this.#recovered = new Set()
    this.#groupsListed = false
  }

  disconnected(): void {
    this.#connected = false
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      this.#wake = new AbortController()
      await this.#attempt('groups', signal, () => this.#tidy())
      const topics = Map.groupBy(await this.#topics(), (topic) => topic.chat)
      for (const [id, chat] of await this.#positions.all('chat')) {
        await this.#attempt(`chat ${id}`, signal, () => this.#read(id, chat, topics.get(id) ?? []))
      }
      await pause(this.#options.pollSeconds * 1000, AbortSignal.any([signal, this.#wake.signal]))
    }
  }

  /** Read positions are by Feishu's clock: by one that runs ahead they would pass over messages. */
  #now(): number {
    return this.#host.now() + this.#api.skewMs
  }

  /** One chat's failure is shown and backs off, and holds up no other. */
  async #attempt(what: string, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    const failing = this.#failing.get(what)
    if (signal.aborted || (failing && performance.now() < failing.retryAt)) return
    try {
      await work()
      this.#failing.delete(what)
      this.#host.healthy(what)
    } catch (error) {
      if (signal.aborted) return
      if (error instanceof RetryLater) return pause(error.afterMs, signal)
      const failures = (failing?.failures ?? 0) + 1
      const waitMs = backoff(failures, this.#options.pollSeconds * 1000, (error instanceof Declined ? 15 : 2) * MINUTE)
      this.#failing.set(what, { failures, retryAt: performance.now() + waitMs })
      const { detail, fix } = explain(error)
      this.#host.unhealthy(what, `Reading Feishu's history failed (${what}). ${detail}`, fix)
    }
  }

  async #tidy(): Promise<void> {
    const now = this.#now()
    const listening = (await this.#positions.get('listening', 'app')) ?? { since: now, at: now }
    if (!this.#groupsListed && this.#options.otherGroups !== 'ignore') {
      const groups = (await groupsOf(this.#api)).map(({ id }) => id)
      await this.#addGroups(groups, listening.at)
    }
    this.#groupsListed = true
    if (!this.#connected || now - this.#tidiedAt < HOUR) return
    await this.#positions.set('listening', 'app', { ...listening, at: now })
    // Chats are recovered before they can be forgotten, however long the service was down.
    const unread = [...(await this.#positions.all('chat'))].filter(
      ([id, chat]) => !this.#recovered.has(id) && !this.#rests(id, chat),
    )
    if (unread.some(([id]) => !this.#failing.has(`chat ${id}`))) return
    await this.#positions.prune(Object.keys(this.#options.chats))
    this.#tidiedAt = now
  }

  async #addGroups(ids: string[], since: number): Promise<void> {
    for (const id of ids) {
      await this.#intake.inTurn(id, async () => {
        if (await this.#positions.get('chat', id)) return
        await this.#positions.set('chat', id, { direct: false, since, readAt: since, at: since })
      })
    }
  }

  async #topics(): Promise<Topics> {
    const now = this.#now()
    const slowest = new Map<string, number>()
    for (const [thread, { at }] of await this.#positions.all('asked')) if (now - at < DAY) slowest.set(thread, HOUR)
    for (const { key, open } of await this.#host.subscribedThreads(now - ENDED_TICKETS_MS)) {
      slowest.set(key, open ? HOUR : 6 * HOUR)
    }
    return [...(await this.#positions.all('topic'))].map(([id, topic]) => ({
      ...topic,
      id,
      slowestMs: slowest.get(topic.thread),
    }))
  }

  #due(polledAt: number, activeAt: number, slowestMs: number): boolean {
    const pauseMs = Math.min(slowestMs, (polledAt - activeAt) * SHARE_OF_AGE)
    return this.#now() - polledAt >= pauseMs
  }

  /** There may be very many silent direct chats, so they are not read after each of several gaps in a row. */
  #rests(id: string, chat: Entry<'chat'>): boolean {
    const now = this.#now()
    return isSilentDirectChat(chat, now) && !this.#recovered.has(id) && now - chat.readAt < SELDOM_MS
  }

  async #read(id: string, chat: Entry<'chat'>, topics: Topics): Promise<void> {
    if (this.#rests(id, chat)) return
    try {
      if (this.#recovered.has(id)) await this.#poll(id, chat, topics)
      else await this.#recover(id, chat, topics)
    } catch (error) {
      if (id in this.#options.chats || !declined(error, 'chat-closed')) throw error
      await this.#positions.set('chat', id, null)
    }
  }

  async #recover(id: string, chat: Entry<'chat'>, known: Topics): Promise<void> {
    // Its answer tells the time.
    await this.#api.bot()
    const [recovered, began] = [this.#recovered, this.#now()]
    const since = Math.max(chat.since, chat.readAt - UNNOTICED_MS)
    const listed = await messagesSince(this.#api, { chat: id }, since - UNKNOWN_TOPICS_MS)
    const topics = new Set([
      ...known.filter(({ slowestMs, at }) => slowestMs ?? since - at < QUIET_TOPICS_MS).map((topic) => topic.id),
      ...listed.flatMap(({ topic }) => topic ?? []),
    ])
    const missed = listed.filter(({ at, recalled }) => at >= since || recalled)
    for (const topic of topics) missed.push(...(await this.#replies(topic, since)))
    await this.#take(id, chat, missed)
    const justBegun = chat.readAt === chat.since && began - chat.since < 2 * OVERLAP_MS
    if (!justBegun && !isSilentDirectChat(chat, began)) await this.#oldTopics.noteGap(id, since, began)
    await this.#markRead('chat', id, id, began)
    this.#polledAt.set(`chat ${id}`, began)
    recovered.add(id)
  }

  async #poll(id: string, chat: Entry<'chat'>, topics: Topics): Promise<void> {
    const polledAt = this.#polledAt.get(`chat ${id}`) ?? chat.readAt
    const slowestMs = chat.direct ? 6 * HOUR : this.#connected ? HOUR : 0
    if (!isSilentDirectChat(chat, this.#now()) && this.#due(polledAt, chat.at, slowestMs)) {
      const began = this.#now()
      await this.#take(
        id,
        chat,
        await messagesSince(this.#api, { chat: id }, Math.max(chat.since, polledAt - OVERLAP_MS)),
      )
      this.#polledAt.set(`chat ${id}`, began)
      // Only the long connection covers the topics that are not watched.
      if (this.#connected && this.#recovered.has(id)) await this.#markRead('chat', id, id, began)
    }
    for (const topic of topics) {
      if (topic.slowestMs === undefined || !this.#due(topic.readAt, topic.at, topic.slowestMs)) continue
      const began = this.#now()
      await this.#take(id, chat, await this.#replies(topic.id, Math.max(chat.since, topic.readAt - OVERLAP_MS)))
      await this.#markRead('topic', topic.id, id, began)
    }
    await this.#oldTopics.search(id, topics, this.#now(), async (topic, since) =>
      this.#take(id, chat, await this.#replies(topic, since)),
    )
  }

  /** A topic that is gone must not hold up its chat. */
  async #replies(topic: string, since: number): Promise<Message[]> {
    const gone = (error: unknown) => {
      if (declined(error, 'no-scope', 'chat-closed')) throw error
      return nothingIfDeclined(error)
    }
    return (await messagesSince(this.#api, { topic }, since).catch(gone)) ?? []
  }

  async #take(id: string, { direct }: Entry<'chat'>, messages: Message[]): Promise<void> {
    for (const message of messages.toSorted((a, b) => a.at - b.at)) await this.#intake.take(message, { id, direct })
  }

  #markRead(kind: 'chat' | 'topic', id: string, chat: string, readAt: number): Promise<void> {
    return this.#intake.inTurn(chat, async () => {
      const entry = await this.#positions.get(kind, id)
      if (entry) await this.#positions.set(kind, id, { ...entry, readAt })
    })
  }
}
