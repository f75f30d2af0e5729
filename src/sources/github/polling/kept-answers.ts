import { z } from 'zod'
import { digest } from '../../../domain/ids.ts'
import type { Json } from '../../../domain/trigger.ts'
import { VERSION } from '../../../support/version.ts'
import type { Connection } from '../connection.ts'

const PREFIX = 'answers:'

const kept = z.object({
  stamp: z.string(),
  answers: z.array(z.object({ url: z.string(), etag: z.string(), data: z.unknown(), next: z.string().optional() })),
})

/**
 * Keeps polling's answers with their ETags in the store, a position for each repository, so that a restart costs
 * no quota. GitHub's ETags hold for one token, so an App, which starts with a new one, has nothing to keep.
 */
export class KeptAnswers {
  readonly #connection: Connection
  /** Another release may read other members of an answer. */
  readonly #stamp: string
  /** A digest of each position as it is stored. */
  #stored = new Map<string, string>()

  constructor(connection: Connection) {
    this.#connection = connection
    this.#stamp = `${VERSION} ${connection.options.apiUrl}`
  }

  async restore(): Promise<void> {
    const { api, host } = this.#connection
    const positions = await host.positions(PREFIX)
    for (const position of Object.values(positions)) {
      const { data } = kept.safeParse(position)
      if (data?.stamp === this.#stamp) api.restore(data.answers)
    }
    this.#stored = digestsOf(positions)
  }

  async save(): Promise<void> {
    const { api, host } = this.#connection
    const answers = api.lastingAnswers().sort((a, b) => (a.url < b.url ? -1 : 1))
    const groups = Map.groupBy(answers, ({ url }) => PREFIX + (/^\/repos\/([^/]+\/[^/?]+)/.exec(url)?.[1] ?? ''))
    const positions = Object.fromEntries(
      [...groups].map(([key, answers]) => [key, { stamp: this.#stamp, answers } as Json]),
    )
    const digests = digestsOf(positions)
    const changed = [...new Set([...this.#stored.keys(), ...digests.keys()])].filter(
      (key) => digests.get(key) !== this.#stored.get(key),
    )
    if (changed.length > 0)
      await host.receive([], Object.fromEntries(changed.map((key) => [key, positions[key] ?? null])))
    this.#stored = digests
  }
}

function digestsOf(positions: Record<string, Json>): Map<string, string> {
  return new Map(Object.entries(positions).map(([key, position]) => [key, digest(JSON.stringify(position))]))
}
