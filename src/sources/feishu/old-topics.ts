import type { Api } from './api.ts'
import { latestTopics } from './history.ts'
import { HOUR, type Positions } from './positions.ts'

/** What is seldom written in costs calls at most this often, however many gaps there are. */
export const SELDOM_MS = 6 * HOUR
const MOST = { messages: 1000, topics: 200, topicsInRound: 20 }

interface Search {
  began: number
  /** The time of the latest recovery when it began. */
  covers: number
  left: string[]
}

/**
 * Nothing lists the topics that were written in during a gap, so finding a reply in an old one takes a call for each.
 * That is done after the recovery, a few in each round.
 */
export class OldTopics {
  readonly #api: Api
  readonly #positions: Positions
  readonly #searches = new Map<string, Search>()

  constructor(api: Api, positions: Positions) {
    this.#api = api
    this.#positions = positions
  }

  async noteGap(chat: string, since: number, now: number): Promise<void> {
    const gap = await this.#positions.get('gap', chat)
    const searchedAt = gap?.searchedAt ?? 0
    await this.#positions.set('gap', chat, { since: Math.min(since, gap?.since ?? since), searchedAt, at: now })
  }

  /** `known` are the topics that were heard from, which go first. `read` takes a topic's replies since that time. */
  async search(
    chat: string,
    known: { id: string; at: number }[],
    now: number,
    read: (topic: string, since: number) => Promise<void>,
  ): Promise<void> {
    const gap = await this.#positions.get('gap', chat)
    if (!gap || gap.since === null || now - gap.searchedAt < SELDOM_MS) return
    let search = this.#searches.get(chat)
    if (!search) {
      const heard = known.toSorted((a, b) => b.at - a.at).map(({ id }) => id)
      const topics = new Set([...heard, ...(await latestTopics(this.#api, chat, MOST.messages))])
      this.#searches.set(chat, (search = { began: now, covers: gap.at, left: [...topics].slice(0, MOST.topics) }))
    }
    for (const topic of search.left.slice(0, MOST.topicsInRound)) {
      await read(topic, gap.since)
      search.left.shift()
    }
    if (search.left.length > 0) return
    // A gap since it began is left for the next search.
    const since = gap.at === search.covers ? null : gap.since
    await this.#positions.set('gap', chat, { ...gap, since, searchedAt: search.began })
    this.#searches.delete(chat)
  }
}
