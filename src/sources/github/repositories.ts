import { z } from 'zod'
import type { Api } from './api/client.ts'
import { repository } from './api/shapes.ts'
import { ownerOf, sameName } from './names.ts'
import type { Options } from './options.ts'

const ofAccount = z.array(repository)
const ofInstallation = z.object({ repositories: ofAccount }).transform((page) => page.repositories)

/** The repositories that an instance listens to, with `owner/*` spelled out. */
export class Repositories {
  readonly #options: Options
  readonly #api: Api
  readonly #named: string[]
  readonly #owners: string[]
  #discovered?: string[]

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
    return [...this.#named, ...(this.#discovered ?? [])].find((candidate) => sameName(candidate, name))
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
      found.push(...live.map(({ full_name }) => full_name))
    }
    return (this.#discovered = found)
  }
}
