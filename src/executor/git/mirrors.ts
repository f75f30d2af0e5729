import { join } from 'node:path'
import { digest } from '../../domain/ids.ts'
import { Fault } from '../../domain/problem.ts'
import type { RepositoryRef } from '../../domain/trigger.ts'
import type { Remote, RepositoryPort } from '../../sources/contract.ts'
import type { Sources } from '../../sources/host/sources.ts'
import { Mirror } from './mirror.ts'

export function repositoryPort(sources: Sources, { source, name }: RepositoryRef): RepositoryPort {
  const port = sources.require(source).repository
  if (port) return port
  throw new Fault(`The Source "${source}" no longer has the repository ${name}`, `Correct sources.${source}`)
}

/** A mirror for each repository, in a folder that also holds those of its submodules. */
export class Mirrors {
  readonly #root: string
  readonly #sources: Sources
  readonly #signal: AbortSignal
  readonly #known = new Map<string, Mirror>()

  constructor(stateDir: string, sources: Sources, signal: AbortSignal) {
    this.#root = join(stateDir, 'mirrors')
    this.#sources = sources
    this.#signal = signal
  }

  /** All that a worker in this repository may read of the mirrors. */
  folderOf({ source, name }: RepositoryRef): string {
    return join(this.#root, digest(source, name))
  }

  of(repository: RepositoryRef): Mirror {
    const remote = async () => repositoryPort(this.#sources, repository).remote(repository.name)
    return this.#at(join(this.folderOf(repository), 'main.git'), remote)
  }

  ofSubmodule(repository: RepositoryRef, url: string, remote: () => Promise<Remote>): Mirror {
    return this.#at(join(this.folderOf(repository), `${digest(url)}.git`), remote)
  }

  async compact(): Promise<void> {
    for (const mirror of this.#known.values()) if (mirror.exists) await mirror.compact()
  }

  #at(path: string, remote: () => Promise<Remote>): Mirror {
    const mirror = this.#known.get(path) ?? new Mirror(path, remote, this.#signal)
    this.#known.set(path, mirror)
    return mirror
  }
}
