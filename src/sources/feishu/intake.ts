import type { FilteredEvent, SourceHost } from '../contract.ts'
import type { Api } from './api.ts'
import { declined } from './errors.ts'
import { eventOf, recallOf, receptionOf } from './events.ts'
import { fetchMessage, findMessage, messagesSince, threadKeyOf } from './history.ts'
import { actorOf, isAgent, MESSAGE_ID, mentionsAgent, type Message } from './message.ts'
import { type Chat, modeOf, type Options } from './options.ts'
import { change, type Changes, DAY, MINUTE, Positions } from './positions.ts'

const MENTIONS_KEPT = 10
const MOST_REFERENCES = 5
const PARENTS_KEPT = 200

/** The one way in for a message, whether an event, a recovery or a poll brought it. */
export class Intake {
  readonly #options: Options
  readonly #host: SourceHost
  readonly #api: Api
  readonly #positions: Positions
  readonly #turns = new Map<string, Promise<unknown>>()
  /** Every message of a topic has the same parent. */
  readonly #parents = new Map<string, Message | undefined>()

  constructor(options: Options, host: SourceHost, api: Api) {
    this.#options = options
    this.#host = host
    this.#api = api
    this.#positions = new Positions(host)
  }

  /** One thing at a time in each chat: what a message means depends on those before it. */
  inTurn<T>(chat: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.#turns.get(chat) ?? Promise.resolve()).then(work, work)
    const leave = () => this.#turns.get(chat) === turn && this.#turns.delete(chat)
    this.#turns.set(chat, turn)
    void turn.then(leave, leave)
    return turn
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#turns.values())
  }

  /** From the long connection. Resolves once the message is durable. */
  takeLive(message: Message, chat: Chat): Promise<void> {
    return this.inTurn(chat.id, async () => {
      // Feishu repeats an event for hours, also one from before the first start.
      if (message.at < ((await this.#positions.get('listening', 'app'))?.since ?? 0) - MINUTE) {
        await this.#host.receive([{ id: message.id, filtered: 'It was written before the first start' }])
        return
      }
      for (const earlier of await this.#overtaken(message, chat)) await this.#take(earlier, chat)
      await this.#take(message, chat, change('heard', 'app', { at: this.#host.now() }))
    })
  }

  take(message: Message, chat: Chat): Promise<void> {
    return this.inTurn(chat.id, () => this.#take(message, chat))
  }

  recall(id: string, chat: string, at: number): Promise<void> {
    return this.inTurn(chat, () => this.#recall(id, at))
  }

  /**
   * Where everything is received, a follow-up that overtook its mention would stay unaddressed for good, so
   * history is asked first. Elsewhere it is filtered, and the next poll takes it.
   */
  async #overtaken(message: Message, chat: Chat): Promise<Message[]> {
    if (modeOf(this.#options, chat) !== 'all' || message.parent || message.mentions.length > 0) return []
    const position = await this.#positions.get('chat', chat.id)
    if (!position || !(await this.#host.listed(message.sender.id))) return []
    const since = Math.max(position.since, message.at - this.#options.followUpSeconds * 1000)
    const recent = await messagesSince(this.#api, { chat: chat.id }, since).catch(() => [])
    return recent.filter(({ sender, at }) => sender.id === message.sender.id && at < message.at)
  }

  async #take(message: Message, chat: Chat, changes: Changes = {}): Promise<void> {
    if (message.recalled) return this.#recall(message.id, message.changedAt)
    const bot = await this.#api.bot()
    if (message.type === 'system' || isAgent(message.sender.id, bot)) return
    const filter = (filtered: string): FilteredEvent => ({ id: message.id, filtered, actor: actorOf(message) })
    const commit = async (...events: Parameters<SourceHost['receive']>[0]) => {
      if (events.length + Object.keys(changes).length > 0) await this.#host.receive(events, changes)
    }
    if (await this.#host.known(message.id)) return commit()
    const mode = modeOf(this.#options, chat)
    if (mode === 'ignore') {
      return commit(filter(chat.direct ? '`directMessages` is off' : `The chat ${chat.id} is not in \`chats\``))
    }

    const topic = message.topic ? await this.#positions.get('topic', message.topic) : undefined
    const thread = topic?.thread ?? (await threadKeyOf(this.#api, message))
    if (message.topic) {
      const entry = { chat: chat.id, thread, readAt: message.at, ...topic, at: Math.max(message.at, topic?.at ?? 0) }
      Object.assign(changes, change('topic', message.topic, entry))
    }
    const parent = message.parent ? await this.#parent(message.parent) : undefined
    const mentioned = mentionsAgent(message, bot)
    const answersAgent = parent !== undefined && isAgent(parent.sender.id, bot)
    const forOthers = message.mentions.length > 0 || message.sender.bot
    const addressed =
      chat.direct || mentioned || (!forOthers && (answersAgent || (await this.#continues(message, thread))))
    if (!addressed && mode !== 'all' && !(await this.#followed(message, thread))) {
      return commit(filter(`It does not mention the agent, and the chat ${chat.id} is set to \`mentions\``))
    }

    const whole = await this.#whole(message)
    if (!whole) return commit(filter('It was recalled'))
    const reception = receptionOf(this.#options, chat)
    const references = [this.#options.repository].flat()
    const event = eventOf(whole, {
      chat,
      thread,
      addressed,
      reception,
      quote: mentioned || answersAgent || !message.topic ? parent : undefined,
      refers: await this.#refers(whole, thread),
      repositories: (await Promise.all(references.map((reference) => this.#host.repositories(reference)))).flat(),
    })
    Object.assign(changes, change('sent', message.id, { thread, actor: event.actor, reception, at: message.at }))
    if (addressed) Object.assign(changes, await this.#noteRequest(message, chat, thread, mentioned))
    return commit(event)
  }

  /** Whether it goes on with what its sender asked: right after the mention, or in a Thread that no Ticket has yet. */
  async #continues({ chat, sender, parent, at }: Message, thread: string): Promise<boolean> {
    if (!parent) {
      const mentions = await this.#positions.get('mentions', `${chat}:${sender.id}`)
      return mentions?.times.some((time) => time <= at && at - time < this.#options.followUpSeconds * 1000) ?? false
    }
    const asked = await this.#positions.get('asked', thread)
    if (asked?.by !== sender.id || at < asked.since || at - asked.at > DAY) return false
    return at < ((await this.#host.subscribed(thread))?.since ?? Infinity)
  }

  /** Whether work was under way on its Thread, or had been asked for, when it was written. */
  async #followed({ at, root }: Message, thread: string): Promise<boolean> {
    if (!root) return false
    const [subscription, asked] = await Promise.all([
      this.#host.subscribed(thread),
      this.#positions.get('asked', thread),
    ])
    if (at < Math.min(subscription?.since ?? Infinity, asked?.since ?? Infinity)) return false
    return subscription !== undefined || this.#host.busy(thread)
  }

  async #noteRequest({ sender, at, topic, root }: Message, chat: Chat, thread: string, mentioned: boolean) {
    const asked = await this.#positions.get('asked', thread)
    const since = (await this.#positions.get('listening', 'app'))?.since ?? at
    const known = await this.#positions.get('chat', chat.id)
    const first = Math.max(since, at - MINUTE)
    const changes = {
      ...change('asked', thread, { since: Math.min(at, asked?.since ?? at), by: sender.id, at }),
      ...change('chat', chat.id, {
        direct: chat.direct,
        since: first,
        readAt: first,
        ...known,
        at: Math.max(at, known?.at ?? 0),
      }),
    }
    if (!mentioned || (topic && root)) return changes
    const key = `${chat.id}:${sender.id}`
    const times = [...((await this.#positions.get('mentions', key))?.times ?? []), at].slice(-MENTIONS_KEPT)
    return { ...changes, ...change('mentions', key, { times, at }) }
  }

  /** Adds what an event lacks (names, a bundle's messages) from history. Nothing once it is recalled. */
  async #whole(message: Message): Promise<Message | undefined> {
    if (await this.#positions.get('recalled', message.id)) return undefined
    if (message.sender.name && message.type !== 'merge_forward') return message
    try {
      const fetched = (await fetchMessage(this.#api, message.id)) ?? message
      return fetched.recalled ? undefined : fetched
    } catch (error) {
      return declined(error, 'recalled') ? undefined : message
    }
  }

  async #parent(id: string): Promise<Message | undefined> {
    if (this.#parents.has(id)) return this.#parents.get(id)
    const parent = await findMessage(this.#api, id)
    if (this.#parents.size >= PARENTS_KEPT) this.#parents.clear()
    this.#parents.set(id, parent)
    return parent
  }

  /** Threads named by a message's id or a topic's link. */
  async #refers({ content }: Message, own: string): Promise<string[]> {
    const threads = new Set<string>()
    for (const id of (content.match(MESSAGE_ID) ?? []).slice(0, MOST_REFERENCES)) {
      threads.add((await this.#positions.get('sent', id))?.thread ?? id)
    }
    for (const id of (content.match(/\bomt_\w+/g) ?? []).slice(0, MOST_REFERENCES)) {
      threads.add((await this.#positions.get('topic', id))?.thread ?? own)
    }
    threads.delete(own)
    return [...threads]
  }

  async #recall(id: string, at: number): Promise<void> {
    this.#parents.delete(id)
    if (await this.#positions.get('recalled', id)) return
    const sent = await this.#positions.get('sent', id)
    await this.#host.receive(sent ? [recallOf(id, sent, at)] : [], change('recalled', id, { at }))
  }
}
