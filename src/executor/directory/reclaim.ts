import { existsSync } from 'node:fs'
import { readdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { TicketId } from '../../domain/ids.ts'
import type { Ticket } from '../../domain/ticket.ts'
import { HOUR_MS } from '../../domain/usage.ts'
import { deleteCheckpoint } from '../../store/queries/checkpoints.ts'
import { latestHistory } from '../../store/queries/history.ts'
import { findTicket } from '../../store/queries/tickets.ts'
import { lineageOf } from '../checkpoint/lineage.ts'
import type { Host } from '../host.ts'
import type { Queues } from '../queues.ts'
import { Directory } from './directory.ts'
import { folderOf, foldersIn, readState } from './folder.ts'

export const SPARE_PREFIX = 'spare-'

const HISTORY_SEARCHED = 1000

/** Prints something if there are changes, stashes or commits that exist nowhere else. */
const UNPUBLISHED = `
git status --porcelain --untracked-files=normal --ignore-submodules=none
git stash list
git rev-list --max-count=1 --ignore-missing HEAD --branches --not --remotes=origin "$@"`

/** Some tools make their caches read-only. */
const UNLOCK = 'chmod -R u+rwX . "$HOME" 2>/dev/null || true'
const TRIM = `${UNLOCK}; rm -rf "$HOME/.cache" "$HOME/.npm" "$HOME/tmp"; [ ! -e .git ] || git clean -qdfX || true`

const remove = (path: string) => rm(path, { recursive: true, force: true })

async function entriesOf(stateDir: string): Promise<string[]> {
  return existsSync(foldersIn(stateDir)) ? readdir(foldersIn(stateDir)) : []
}

/** Removes the folders of spare workers that no Ticket adopted. For the start, when none is running. */
export async function removeUnadopted(stateDir: string): Promise<void> {
  const { spares = [], tickets = [] } = Object.groupBy(await entriesOf(stateDir), (name) =>
    name.startsWith(SPARE_PREFIX) ? 'spares' : 'tickets',
  )
  const adopted = new Set(tickets.map((name) => basename(folderOf(stateDir, name).root)))
  for (const name of spares) if (!adopted.has(name)) await remove(join(foldersIn(stateDir), name))
}

export async function holdsUnpublishedWork(host: Host, directory: Directory, ticket: Ticket): Promise<boolean> {
  if (directory.state.phase === 'fresh') return false
  if (!ticket.repository) return (await readdir(directory.folder.work)).length > 0
  const history = await latestHistory(host.store.db, ticket.id, HISTORY_SEARCHED)
  const safe = history.flatMap(({ happening }) => (happening.type === 'published' ? [happening.head] : []))
  const start = directory.state.checkout?.commit
  // A directory that git cannot read may hold anything.
  return directory.run(UNPUBLISHED, start ? [start, ...safe] : safe, host.stopping).then(Boolean, () => true)
}

export async function removeDirectory(host: Host, directory: Directory, id: TicketId): Promise<void> {
  const { work, home, root } = directory.folder
  await directory.run(UNLOCK, [], host.stopping)
  // So that a removal that is cut short is never taken for someone's work.
  directory.state = { phase: 'reclaimed' }
  for (const path of [work, home, root, join(foldersIn(host.stateDir), id)]) await remove(path)
}

async function reclaim(host: Host, id: TicketId): Promise<void> {
  const ticket = await findTicket(host.store.db, id)
  if (ticket?.state !== 'ended' || ticket.endedAt === null) return
  const due = ticket.endedAt + host.config().executor.reclaimAfterHours * HOUR_MS
  if (Date.now() < due || readState(folderOf(host.stateDir, id))?.kept) return

  const directory = new Directory(host, id, ticket.repository)
  if (await holdsUnpublishedWork(host, directory, ticket)) {
    directory.state = { ...directory.state, phase: 'trimmed' }
    await directory.run(TRIM, [], host.stopping)
    directory.state = { ...directory.state, kept: true }
    return host.log.info({ ticket: id }, 'Kept a directory that holds unpublished work')
  }
  // Another node's checkpoint may hold work that this folder never had.
  const own = lineageOf(directory.folder)
  await host.store.transact(({ db }) => deleteCheckpoint(db, id, own))
  await removeDirectory(host, directory, id)
}

/** Frees the directories of Tickets that ended long enough ago. */
export async function reclaimDirectories(host: Host, inUse: Queues<TicketId>): Promise<void> {
  for (const name of await entriesOf(host.stateDir)) {
    const id = name as TicketId
    if (host.stopping.aborted) return
    if (name.startsWith(SPARE_PREFIX) || inUse.has(id)) continue
    await inUse
      .run(id, () => reclaim(host, id))
      .catch((err) => host.stopping.aborted || host.log.warn({ err, ticket: id }, 'A directory could not be reclaimed'))
  }
}
