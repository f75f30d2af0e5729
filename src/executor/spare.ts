import { randomBytes } from 'node:crypto'
import { existsSync, symlinkSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { digest } from '../domain/ids.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { RepositoryRef } from '../domain/trigger.ts'
import { unlessAborted } from '../support/abort.ts'
import { backoff, pause } from '../support/backoff.ts'
import { checkOut } from './directory/checkout.ts'
import { Directory } from './directory/directory.ts'
import { foldersIn } from './directory/folder.ts'
import { SPARE_PREFIX } from './directory/reclaim.ts'
import type { Host } from './host.ts'
import { bootWorker, type Worker } from './worker.ts'

/** Booting the next one waits, so as not to take the processor from a launch. */
const AFTER_LAUNCH_MS = 1000

export interface Spare {
  directory: Directory
  worker: Worker
}

function spareDirectory(host: Host, repository: RepositoryRef | null): Directory {
  return new Directory(host, SPARE_PREFIX + randomBytes(6).toString('hex'), repository)
}

async function discard(host: Host, directory: Directory, worker: Worker | undefined): Promise<void> {
  await worker?.agent.kill()
  if (worker) host.secrets.forget(worker.token)
  await rm(directory.folder.root, { recursive: true, force: true })
}

/** Throws when no worker at all can start, which tells the system's fault from a Ticket's. */
export async function tryBooting(host: Host): Promise<void> {
  const directory = spareDirectory(host, null)
  let worker: Worker | undefined
  try {
    worker = await bootWorker(host, directory)
  } finally {
    await discard(host, directory, worker)
  }
}

/** Keeps one worker booted, with a checkout of the repository that the next Ticket most likely needs. */
export class SpareKeeper {
  readonly #host: Host
  readonly #launches: { mayStart(): boolean; failed(): Promise<unknown> }
  #ready: (Spare & { madeFor: string }) | undefined
  /** That of the latest new Ticket. */
  #likeliest: RepositoryRef | undefined
  #outdated = new AbortController()

  constructor(host: Host, launches: { mayStart(): boolean; failed(): Promise<unknown> }) {
    this.#host = host
    this.#launches = launches
  }

  /** Hands the spare to a Ticket that has not begun, if it was made for that repository. */
  adopt({ id, repository, turns }: Ticket): Spare | undefined {
    const entry = join(foldersIn(this.#host.stateDir), id)
    if (turns > 0 || existsSync(entry)) return undefined
    this.#likeliest = repository ?? this.#likeliest
    const spare = this.#ready
    if (spare?.madeFor !== this.#purpose(repository)) {
      if (spare && repository) this.#outdated.abort()
      return undefined
    }
    symlinkSync(basename(spare.directory.folder.root), entry)
    this.#ready = undefined
    this.#outdated.abort()
    return spare
  }

  /** For when the configuration has changed, or launches may start again. */
  review(): void {
    const spare = this.#ready
    if (spare?.madeFor !== this.#purpose(spare?.directory.repository ?? null)) this.#outdated.abort()
  }

  /** Runs until the service stops. */
  async keep(): Promise<void> {
    const { stopping, log, config } = this.#host
    let failures = 0
    while (!stopping.aborted) {
      this.#outdated = new AbortController()
      const signal = AbortSignal.any([stopping, this.#outdated.signal])
      try {
        if (!config().executor.spare || !this.#launches.mayStart()) await pause(3_600_000, signal)
        else await this.#hold(signal)
        failures = 0
      } catch (err) {
        if (!signal.aborted) log.warn({ err }, 'No spare worker is ready')
        await pause(backoff(++failures, 5000, 600_000), signal)
      }
      await pause(AFTER_LAUNCH_MS, stopping)
    }
  }

  /** Boots a spare and holds it until it is adopted, is outdated or dies. */
  async #hold(signal: AbortSignal): Promise<void> {
    const host = this.#host
    const repository = await unlessAborted(signal, this.#repository())
    const madeFor = this.#purpose(repository)
    const directory = spareDirectory(host, repository)
    let worker: Worker | undefined
    try {
      worker = await bootWorker(host, directory).catch(async (error) => {
        await this.#launches.failed()
        throw error
      })
      await checkOut(host, directory, undefined, signal)
    } catch (error) {
      await discard(host, directory, worker)
      throw error
    }
    this.#ready = { directory, worker, madeFor }
    const died = await unlessAborted(signal, worker.agent.exited).catch(() => undefined)
    if (!this.#ready) return
    this.#ready = undefined
    await discard(host, directory, worker)
    if (died) throw new Error(died)
  }

  async #repository(): Promise<RepositoryRef | null> {
    const { sources } = this.#host
    if (this.#likeliest && sources.get(this.#likeliest.source)) return this.#likeliest
    for (const [source, { repository }] of sources.all()) {
      const [name] = (await repository?.names()) ?? []
      if (name) return { source, name }
    }
    return null
  }

  /** All that is fixed when a worker boots. */
  #purpose(repository: RepositoryRef | null): string {
    const { executor, model, sources } = this.#host.config()
    return digest(executor, model, repository && [repository.source, repository.name, sources[repository.source]])
  }
}
