import { z } from 'zod'
import type { Connection } from '../connection.ts'

const MINUTE = 60_000
/** GitHub's lists may show a change late. What is read twice is told by its id. */
const OVERLAP_MS = 2 * MINUTE
/** A repository that `owner/*` newly covers is noticed within this time. */
const LONGEST_LOOK_BACK_MS = 15 * MINUTE
const PREFIX = 'repository:'

/** Nothing before `start` is heard, and everything before `cursor` has been. Both by GitHub's clock. */
const position = z.object({ start: z.number(), cursor: z.number() })
type Position = z.infer<typeof position>

const keyOf = (repository: string) => PREFIX + repository.toLowerCase()

export function wholeSecond(at: number): number {
  return Math.floor(at / 1000) * 1000
}

/** How far each repository has been read. */
export class Positions {
  readonly #connection: Connection
  readonly #createdAt = Date.now()

  constructor(connection: Connection) {
    this.#connection = connection
  }

  /** Begins new repositories at the present, and forgets those that the configuration no longer covers. */
  async cover(names: string[]): Promise<void> {
    const { host, repositories } = this.#connection
    const held = await host.positions(PREFIX)
    const begun = names.map(keyOf).flatMap((key) => (key in held ? [] : [[key, this.#present()] as const]))
    const dropped = Object.keys(held).flatMap((key) =>
      repositories.find(key.slice(PREFIX.length)) ? [] : [[key, null] as const],
    )
    if (begun.length + dropped.length > 0) await host.receive([], Object.fromEntries([...begun, ...dropped]))
  }

  async start(repository: string): Promise<number> {
    return (await this.#read(repository)).start
  }

  /** The time from which something may be unheard. */
  async since(repository: string): Promise<number> {
    const { start, cursor } = await this.#read(repository)
    return Math.max(start, cursor - OVERLAP_MS)
  }

  /** Only once all that happened before `cursor` is committed. */
  async advance(repository: string, cursor: number): Promise<void> {
    const start = await this.start(repository)
    await this.#connection.host.receive([], { [keyOf(repository)]: { start, cursor } })
  }

  async #read(repository: string): Promise<Position> {
    return position.optional().parse(await this.#connection.host.position(keyOf(repository))) ?? this.#present()
  }

  #present(): Position {
    const age = Math.min(Date.now() - this.#createdAt, LONGEST_LOOK_BACK_MS)
    const start = wholeSecond(this.#connection.api.now() - age)
    return { start, cursor: start }
  }
}
