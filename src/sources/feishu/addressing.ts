import type { SourceHost } from '../contract.ts'
import type { Bot } from './api.ts'
import { isAgent, mentionsAgent, type Message } from './message.ts'
import type { Chat } from './options.ts'
import { change, type Changes, DAY, Positions } from './positions.ts'

const MENTIONS_KEPT = 10

/** How a message addresses the agent. */
export type Addressed = 'by mention' | 'directly' | 'by reply' | 'as a follow-up'

/** A message in its surroundings. */
export interface Placed {
  message: Message
  chat: Chat
  thread: string
  parent?: Message
}

/** Whom a message is for. Every rule goes by when it was written, so that it holds however late it arrives. */
export class Addressing {
  readonly #host: SourceHost
  readonly #positions: Positions
  readonly #followUpMs: number

  constructor(host: SourceHost, followUpSeconds: number) {
    this.#host = host
    this.#positions = new Positions(host)
    this.#followUpMs = followUpSeconds * 1000
  }

  async of({ message, chat, thread, parent }: Placed, bot: Bot): Promise<Addressed | undefined> {
    if (mentionsAgent(message, bot)) return 'by mention'
    if (chat.direct) return 'directly'
    if (message.mentions.length > 0 || message.sender.bot) return undefined
    if (parent && isAgent(parent.sender.id, bot)) return 'by reply'
    const follows = message.parent ? this.#addsToRequest(message, thread) : this.#followsMention(message)
    return (await follows) ? 'as a follow-up' : undefined
  }

  /** Whether it is a reply on a Thread where work was under way, or had been asked for. */
  async concernsWork({ message, thread }: Placed): Promise<boolean> {
    if (!message.root) return false
    const subscription = await this.#host.subscribed(thread)
    const asked = await this.#positions.get('asked', thread)
    if (message.at < Math.min(subscription?.since ?? Infinity, asked?.since ?? Infinity)) return false
    return subscription !== undefined || this.#host.busy(thread)
  }

  /** What later messages will be judged by, to be committed with this one. */
  async note({ message, thread }: Placed, addressed: Addressed): Promise<Changes> {
    const { sender, at } = message
    const since = Math.min(at, (await this.#positions.get('asked', thread))?.since ?? at)
    const asked = change('asked', thread, { since, by: sender.id, at })
    if (addressed !== 'by mention' || (message.topic && message.root)) return asked
    const times = [...(await this.#mentionTimes(message)), at].slice(-MENTIONS_KEPT)
    return { ...asked, ...change('mentions', senderKey(message), { times, at }) }
  }

  async #followsMention(message: Message): Promise<boolean> {
    return (await this.#mentionTimes(message)).some((at) => at <= message.at && message.at - at < this.#followUpMs)
  }

  /** Such as the answer to "which repository?". Once there is a Ticket, that takes the Thread's messages. */
  async #addsToRequest({ sender, at }: Message, thread: string): Promise<boolean> {
    const asked = await this.#positions.get('asked', thread)
    if (asked?.by !== sender.id || at < asked.since || at - asked.at > DAY) return false
    return at < ((await this.#host.subscribed(thread))?.since ?? Infinity)
  }

  async #mentionTimes(message: Message): Promise<number[]> {
    return (await this.#positions.get('mentions', senderKey(message)))?.times ?? []
  }
}

function senderKey({ chat, sender }: Message): string {
  return `${chat}:${sender.id}`
}
