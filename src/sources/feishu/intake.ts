import type { FilteredEvent, SourceEvent, SourceHost } from '../contract.ts'
import { Addressing, type Placed } from './addressing.ts'
import type { Api, Bot } from './api.ts'
import { declined } from './errors.ts'
import { eventOf, recallOf, receptionOf } from './events.ts'
import { fetchMessage, findMessage, messagesSince, threadKeyOf } from './history.ts'
import { actorOf, isAgent, MESSAGE_ID, type Message } from './message.ts'
import { type Chat, modeOf, type Options } from './options.ts'
import { change, type Changes, MINUTE, Positions } from './positions.ts'

const MOST_REFERENCES = 5
const PARENTS_KEPT = 200

/** The one way in for a message, whether an event, a recovery or a poll brought it. */
export class Intake {
  readonly #options: Options
  readonly #host: SourceHost
  readonly #api: Api
  readonly #positions: Positions
  readonly #addressing: Addressing
  readonly #turns = new Map<string, Promise<unknown>>()
  /** Every message of a topic has the same parent. */
  readonly #parents = new Map<string, Message | undefined>()

  constructor(options: Options, host: SourceHost, api: Api) {
    this.#options = options
    this.#host = host
    this.#api = api
    this.#positions = new Positions(host)
    this.#addressing = new Addressing(host, options.followUpSeconds)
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
      if (message.at < (await this.#firstStart()) - MINUTE) {
        await this.#host.receive([{ id: message.id, filtered: 'It was written before the first start' }])
        return
      }
      for (const earlier of await this.#overtaken(message, chat)) await this.#take(earlier, chat)
      await this.#take(message, chat)
      if (!(await this.#positions.get('heard', 'app'))) await this.#positions.set('heard', 'app', { at: message.at })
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

  async #take(message: Message, chat: Chat): Promise<void> {
    if (message.recalled) return this.#recall(message.id, message.changedAt)
    const bot = await this.#api.bot()
    if (message.type === 'system' || isAgent(message.sender.id, bot) || (await this.#host.known(message.id))) return
    const [event, changes] = await this.#judge(message, chat, bot)
    await this.#host.receive([event], changes)
  }

  async #judge(message: Message, chat: Chat, bot: Bot): Promise<[SourceEvent | FilteredEvent, Changes?]> {
    const filter = (filtered: string) => ({ id: message.id, filtered, actor: actorOf(message) })
    const mode = modeOf(this.#options, chat)
    if (mode === 'ignore') {
      return [filter(chat.direct ? '`directMessages` is off' : `The chat ${chat.id} is not in \`chats\``)]
    }
    const [placed, topic] = await this.#place(message, chat)
    const addressed = await this.#addressing.of(placed, bot)
    if (!addressed && mode !== 'all' && !(await this.#addressing.concernsWork(placed))) {
      return [filter(`It does not mention the agent, and the chat ${chat.id} is set to \`mentions\``), topic]
    }
    const whole = await this.#whole(message)
    if (!whole) return [filter('It was recalled'), topic]

    const { thread, parent } = placed
    const reception = receptionOf(this.#options, chat)
    const references = [this.#options.repository].flat()
    const event = eventOf(whole, {
      chat,
      thread,
      addressed: addressed !== undefined,
      reception,
      // Within a topic every message has the first as its parent, whether or not it speaks of it.
      quote: !message.topic || addressed === 'by mention' || addressed === 'by reply' ? parent : undefined,
      refers: await this.#refers(whole, thread),
      repositories: (await Promise.all(references.map((reference) => this.#host.repositories(reference)))).flat(),
    })
    const sent = change('sent', message.id, { thread, actor: event.actor, reception, at: message.at })
    if (!addressed) return [event, { ...topic, ...sent }]
    return [
      event,
      { ...topic, ...sent, ...(await this.#addressing.note(placed, addressed)), ...(await this.#active(placed)) },
    ]
  }

  /** With the note of its topic, which history could not find by itself. */
  async #place(message: Message, chat: Chat): Promise<[Placed, Changes]> {
    const known = message.topic ? await this.#positions.get('topic', message.topic) : undefined
    const thread = known?.thread ?? (await threadKeyOf(this.#api, message))
    const parent = message.parent ? await this.#parent(message.parent) : undefined
    const topic = { chat: chat.id, thread, readAt: message.at, ...known, at: Math.max(message.at, known?.at ?? 0) }
    return [{ message, chat, thread, parent }, message.topic ? change('topic', message.topic, topic) : {}]
  }

  /** Has the chat polled often again. A direct chat becomes known only so. */
  async #active({ message: { at }, chat }: Placed): Promise<Changes> {
    const known = await this.#positions.get('chat', chat.id)
    if (known) return change('chat', chat.id, { ...known, at: Math.max(at, known.at) })
    const since = Math.max(await this.#firstStart(), at - MINUTE)
    return change('chat', chat.id, { direct: chat.direct, since, readAt: since, at })
  }

  async #firstStart(): Promise<number> {
    return (await this.#positions.get('listening', 'app'))?.since ?? 0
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
