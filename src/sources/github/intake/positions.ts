import { z } from 'zod'
import type { Json } from '../../../domain/trigger.ts'
import type { Connection } from '../connection.ts'
import { sameName } from '../names.ts'

const MINUTE = 60_000
/** GitHub's lists may show a change late. What is read twice is told by its id. */
const OVERLAP_MS = 2 * MINUTE
/** A repository that `owner/*` newly covers is noticed within this time. */
const LONGEST_LOOK_BACK_MS = 15 * MINUTE
const PREFIX = 'repository:'
/** By a repository's former name, its present one. */
const RENAMED = 'renamed:'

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
  /** Archived, deleted or out of sight. A 404 is charged to the quota, so they are asked about once. */
  readonly #notRenamed = new Set<string>()
  #covering: Promise<unknown> = Promise.resolve()

  constructor(connection: Connection) {
    this.#connection = connection
  }

  /**
   * Lists the repositories anew. A new one begins at the present, a renamed one goes on where it was, and those
   * that the configuration no longer covers are forgotten.
   */
  cover(): Promise<string[]> {
    const turn = this.#covering.then(() => this.#cover())
    this.#covering = turn.catch(() => {})
    return turn
  }

  /** By any of a repository's names: the present one, and those that it was listened to under and no other has taken. */
  async namesOf(repository: string): Promise<{ present: string; former: string[] }> {
    const { repositories } = this.#connection
    await (repositories.known(repository) ? this.#covering : this.cover())
    await this.#recallRenames()
    const present = repositories.presentName(repository)
    return { present: repositories.known(present) ?? present, former: this.#formerNames(present) }
  }

  async #cover(): Promise<string[]> {
    const { host, repositories } = this.#connection
    await repositories.discover()
    const names = await repositories.names()
    const covered = new Set(names.map(keyOf))
    const held = await host.positions(PREFIX)
    await this.#recallRenames()
    const changes: Record<string, Json> = {}
    for (const name of names.filter((candidate) => !(keyOf(candidate) in held))) {
      Object.assign(changes, { [keyOf(name)]: this.#present(), [RENAMED + name.toLowerCase()]: null })
    }
    for (const [key, reached] of Object.entries(held).filter(([key]) => !covered.has(key))) {
      const name = key.slice(PREFIX.length)
      const present = await this.#renamedTo(name)
      if (present || !repositories.find(name)) changes[key] = null
      if (!present) continue
      if (!(keyOf(present) in held)) changes[keyOf(present)] = reached
      for (const former of [name, ...this.#formerNames(name)]) {
        if (former !== present) changes[RENAMED + former] = present
      }
    }
    if (Object.keys(changes).length > 0) await host.receive([], changes)
    await this.#recallRenames()
    return names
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

  async #renamedTo(name: string): Promise<string | undefined> {
    if (this.#notRenamed.has(name)) return undefined
    const found = await this.#connection.repositories.lookUp(name)
    const present = found?.full_name.toLowerCase() ?? name
    if (present === name) this.#notRenamed.add(name)
    return present === name ? undefined : present
  }

  /** From the store, as another node may have noticed them. */
  async #recallRenames(): Promise<void> {
    const { host, repositories } = this.#connection
    const held = Object.entries(await host.positions(RENAMED))
    repositories.renamed = new Map(held.map(([key, name]) => [key.slice(RENAMED.length), z.string().parse(name)]))
  }

  #formerNames(present: string): string[] {
    return [...this.#connection.repositories.renamed].flatMap(([former, name]) =>
      sameName(name, present) ? former : [],
    )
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
