import { z } from 'zod'
import { Fault } from '../../domain/problem.ts'
import type { Api } from './api/client.ts'
import { isDenial } from './api/errors.ts'
import { lasting } from './api/lasting.ts'
import { type Identity, repository } from './api/shapes.ts'
import { ownerOf, sameName } from './names.ts'
import type { Options } from './options.ts'

const ofAccount = lasting(z.array(repository))
const ofInstallation = z.object({ repositories: ofAccount }).transform((page) => page.repositories)

/** The repositories that an instance listens to, with `owner/*` spelled out. */
export class Repositories {
  readonly #options: Options
  readonly #api: Api
  readonly #named: string[]
  readonly #owners: string[]
  /** What each name in the configuration leads to, once that was needed. Nothing for one that is out of sight. */
  readonly #behind = new Map<string, Identity | undefined>()
  #discovered?: string[]
  /** By a repository's former name, the one that it is listened to under. Both in lower case. */
  renamed = new Map<string, string>()

  constructor(options: Options, api: Api) {
    this.#options = options
    this.#api = api
    this.#named = options.repositories.filter((name) => !name.endsWith('/*'))
    this.#owners = [...new Set(options.repositories.filter((name) => name.endsWith('/*')).map(ownerOf))]
  }

  /** The name as the configuration or GitHub spells it; nothing for a repository that is not listened to. */
  find(name: string): string | undefined {
    return this.known(name) ?? (this.#owners.includes(ownerOf(name)) ? name : undefined)
  }

  /** As `find`, but nothing for a repository that came under `owner/*` since the last listing. */
  known(name: string): string | undefined {
    return (
      this.#named.find((candidate) => sameName(candidate, name)) ??
      this.#named.find((candidate) => sameName(this.#behind.get(candidate)?.full_name, name)) ??
      this.#discovered?.find((candidate) => sameName(candidate, name))
    )
  }

  /** As `find`, for a name that GitHub gives. A repository keeps its configured name for as long as that leads to it. */
  async recognise({ id, full_name }: Identity): Promise<string | undefined> {
    if (this.#named.some((name) => sameName(name, full_name))) return this.find(full_name)
    for (const name of this.#named) {
      const last = this.#behind.get(name)
      if (!this.#behind.has(name) || last?.id === id || sameName(last?.full_name, full_name)) {
        this.#behind.set(name, await this.lookUp(name))
      }
    }
    return this.find(full_name)
  }

  /** For a name that a Thread or a Mandate holds. */
  presentName(name: string): string {
    return this.renamed.get(name.toLowerCase()) ?? name
  }

  /** What Triggers give as their `place` today, and so what `sync: writers` knows people by. */
  placeOf(name: string): string | undefined {
    return this.find(this.presentName(name))
  }

  /** Follows GitHub's redirect. Nothing where the account has no access, or the App no installation. */
  lookUp(name: string): Promise<Identity | undefined> {
    return this.#api.get(`/repos/${name}`, repository).catch((error: unknown) => {
      if (error instanceof Fault && !isDenial(error, 401)) return undefined
      throw error
    })
  }

  async names(): Promise<string[]> {
    const all = [...this.#named, ...(this.#discovered ?? (await this.discover()))]
    return [...Map.groupBy(all, (name) => name.toLowerCase()).values()].flatMap((spellings) => spellings.slice(0, 1))
  }

  async discover(): Promise<string[]> {
    const found: string[] = []
    for (const owner of this.#owners) {
      const visible = this.#options.app
        ? await this.#api.list('/installation/repositories?per_page=100', ofInstallation, { owner })
        : await this.#api.list('/user/repos?per_page=100', ofAccount)
      const live = visible.filter(({ full_name, archived }) => !archived && ownerOf(full_name) === owner)
      for (const each of live) {
        const name = await this.recognise(each)
        found.push(name && this.#named.includes(name) ? name : each.full_name)
      }
    }
    return (this.#discovered = found)
  }
}
