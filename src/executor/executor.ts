import { setMaxListeners } from 'node:events'
import { mkdirSync, realpathSync } from 'node:fs'
import type { Context } from '../context.ts'
import type { TicketId } from '../domain/ids.ts'
import { Refusal } from '../domain/problem.ts'
import type { Diff, TranscriptEntry } from '../domain/transcript.ts'
import type { RepositoryRef } from '../domain/trigger.ts'
import type { Sources } from '../sources/host/sources.ts'
import { findDiff, readTranscript } from '../store/queries/transcripts.ts'
import { unlessAborted } from '../support/abort.ts'
import { pause } from '../support/backoff.ts'
import { takesCheckpoints } from './checkpoint/save.ts'
import { reclaimDirectories, removeUnadopted } from './directory/reclaim.ts'
import { Dispatcher } from './dispatcher.ts'
import { Mirrors } from './git/mirrors.ts'
import { readDefaultBranch } from './git/read-file.ts'
import { Holds } from './holds.ts'
import type { Host } from './host.ts'
import { LAST_CHECKPOINT_MS } from './run.ts'
import { Sandboxes } from './sandboxes.ts'
import { SpareKeeper } from './spare.ts'
import { WorkerPort } from './worker-port.ts'

const TIDY_EVERY_MS = 30 * 60_000
const PAGE = 200

/** Runs Assignments: an ACP agent for each, in a sandbox, in its Ticket's directory. */
export class Executor {
  readonly #stopping = new AbortController()
  readonly #host: Host
  readonly #sandboxes: Sandboxes
  readonly #holds: Holds
  readonly #spares: SpareKeeper
  readonly #dispatcher: Dispatcher
  #running: Promise<unknown> = Promise.resolve()

  constructor(context: Context, sources: Sources) {
    const stopping = this.#stopping.signal
    setMaxListeners(0, stopping)
    mkdirSync(context.config().stateDir, { recursive: true })
    const stateDir = realpathSync(context.config().stateDir)
    const port = new WorkerPort(context)
    this.#sandboxes = new Sandboxes(context)
    this.#host = {
      ...context,
      sources,
      stateDir,
      mirrors: new Mirrors(stateDir, sources, stopping),
      port,
      sandbox: () => this.#sandboxes.current(port.number),
      stopping,
    }
    const holds = (this.#holds = new Holds(this.#host, () => this.#review()))
    this.#spares = new SpareKeeper(this.#host, { mayStart: () => !holds.any, failed: () => holds.workersAreDown() })
    this.#dispatcher = new Dispatcher(this.#host, holds, this.#spares)
  }

  /** A missing key, agent or sandbox is a Problem that launches wait for, and no reason not to start. */
  async start(): Promise<void> {
    const { port, configFile, stateDir, stopping } = this.#host
    await port.listen()
    await this.#holds.start()
    const unlisten = configFile.onChange(() => {
      this.#holds.review()
      this.#review()
    })
    stopping.addEventListener('abort', unlisten)
    const spares = this.#logged(removeUnadopted(stateDir)).then(() => this.#spares.keep())
    this.#running = Promise.all([this.#dispatcher.dispatch(), spares, this.#keepTidy()])
  }

  /** Running turns are cut off and queued again. */
  async stop(): Promise<void> {
    this.#stopping.abort()
    if (takesCheckpoints(this.#host))
      await unlessAborted(AbortSignal.timeout(LAST_CHECKPOINT_MS), this.#running).catch(() => {})
    // Closing the sandboxes also ends an agent that is still booting.
    await Promise.all([this.#sandboxes.close(), this.#running])
    await this.#holds.stopped()
    await this.#host.port.close()
  }

  load(): { working: number; slots: number } {
    const slots = this.#host.config().executor.maxWorkers
    return { working: this.#dispatcher.working, slots }
  }

  /** With no cursor, the latest page; the cursor `0` is the beginning. `next` is the one to poll on with. */
  async transcript(id: TicketId, after?: string, limit = PAGE): Promise<{ items: TranscriptEntry[]; next: string }> {
    if (after && !/^\d{1,15}$/.test(after)) throw new Refusal('invalid', 'That is not a cursor of a transcript')
    const rows = await readTranscript(this.#host.store.db, id, after ? Number(after) : undefined, limit)
    return { items: rows.map(({ entry }) => entry), next: String(rows.at(-1)?.place ?? Number(after ?? 0)) }
  }

  /** Returns the way to stop listening. */
  onTranscript(listener: (id: TicketId) => void): () => void {
    return this.#host.store.onChange((change) => change.type === 'transcript' && listener(change.id))
  }

  diff(id: TicketId): Promise<Diff | undefined> {
    return findDiff(this.#host.store.db, id)
  }

  /** A file of the default branch, or a folder's entries. Answers nothing when there is no such path. */
  readFile(repository: RepositoryRef, path: string): Promise<string | undefined> {
    return readDefaultBranch(this.#host.mirrors.of(repository), path)
  }

  #review(): void {
    this.#dispatcher.wake()
    this.#spares.review()
  }

  async #keepTidy(): Promise<void> {
    const host = this.#host
    while (!host.stopping.aborted) {
      await this.#logged(reclaimDirectories(host, this.#dispatcher.folders).then(() => host.mirrors.compact()))
      await pause(TIDY_EVERY_MS, host.stopping)
    }
  }

  async #logged(tidying: Promise<void>): Promise<void> {
    const { log, stopping } = this.#host
    await tidying.catch((err) => stopping.aborted || log.warn({ err }, 'The state folder could not be tidied'))
  }
}
