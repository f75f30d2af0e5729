import type { Actor, Json, Reception } from '../../domain/trigger.ts'
import type { SourceHost } from '../contract.ts'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

/** What this kind keeps between runs. Each `at` is the last activity, after which the entry ages out. */
interface Entries {
  /** By `app`: when it first ran, and the last time that it is known to have been running. */
  listening: { since: number; at: number }
  /** By `app`: the first message that the long connection brought. */
  heard: { at: number }
  /** By chat. Nothing before `since` is read; everything before `readAt` has been, but for its `gap`. */
  chat: { direct: boolean; since: number; readAt: number; at: number }
  /** By chat: from when its old topics are still to be read, if they are, and when they last were. */
  gap: { since: number | null; searchedAt: number; at: number }
  /** By topic. */
  topic: { chat: string; thread: string; readAt: number; at: number }
  /** By Thread: when the agent was first addressed there, and by whom last. */
  asked: { since: number; by: string; at: number }
  /** By chat and sender: their latest mentions of the agent outside topics. */
  mentions: { times: number[]; at: number }
  /** By message: what the Trigger of its recall will need, as Feishu's event names only the message. */
  sent: { thread: string; actor: Actor; reception: Reception; at: number }
  /** By message: a recall that overtook it. */
  recalled: { at: number }
}

export type Entry<Kind extends keyof Entries> = Entries[Kind]
export type Changes = Record<string, Json>

const KEPT_MS = {
  chat: 30 * DAY,
  gap: 30 * DAY,
  topic: 30 * DAY,
  asked: 2 * DAY,
  mentions: 2 * DAY,
  sent: 2 * DAY,
  recalled: 2 * DAY,
}

/** It is no longer polled. It is never forgotten, as Feishu would not list it after a gap. */
export function isSilentDirectChat({ direct, at }: Entry<'chat'>, now: number): boolean {
  return direct && now - at > KEPT_MS.chat
}

export function change<Kind extends keyof Entries>(kind: Kind, id: string, entry: Entries[Kind] | null): Changes {
  return { [`${kind}:${id}`]: entry as Json }
}

/** The host's read positions, typed. */
export class Positions {
  readonly #host: SourceHost

  constructor(host: SourceHost) {
    this.#host = host
  }

  async get<Kind extends keyof Entries>(kind: Kind, id: string): Promise<Entries[Kind] | undefined> {
    return (await this.#host.position(`${kind}:${id}`)) as Entries[Kind] | undefined
  }

  async all<Kind extends keyof Entries>(kind: Kind): Promise<Map<string, Entries[Kind]>> {
    const entries = Object.entries(await this.#host.positions(`${kind}:`))
    return new Map(entries.map(([key, entry]) => [key.slice(kind.length + 1), entry as Entries[Kind]]))
  }

  async set<Kind extends keyof Entries>(kind: Kind, id: string, entry: Entries[Kind] | null): Promise<void> {
    await this.#host.receive([], change(kind, id, entry))
  }

  /** Forgets what has been quiet for long, except direct chats, the chats named and whatever an open Ticket is waiting on. */
  async prune(chats: string[]): Promise<void> {
    const now = this.#host.now()
    const open = new Set((await this.#host.subscribedThreads(now)).map(({ key }) => key))
    const needed = new Set(chats)
    for (const [id, { direct }] of await this.all('chat')) if (direct) needed.add(id)
    for (const [id, topic] of await this.all('topic')) if (open.has(topic.thread)) needed.add(id).add(topic.chat)
    const changes: Changes = {}
    for (const kind of Object.keys(KEPT_MS) as (keyof typeof KEPT_MS)[]) {
      for (const [id, { at }] of await this.all(kind)) {
        if (now - at > KEPT_MS[kind] && !needed.has(id)) Object.assign(changes, change(kind, id, null))
      }
    }
    await this.#host.receive([], changes)
  }
}
