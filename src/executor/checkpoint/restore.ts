import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf, Refusal } from '../../domain/problem.ts'
import type { Ticket } from '../../domain/ticket.ts'
import { findCheckpoint, findCheckpointId } from '../../store/queries/checkpoints.ts'
import { checkOut } from '../directory/checkout.ts'
import { Directory } from '../directory/directory.ts'
import { folderOf, foldersIn, readState } from '../directory/folder.ts'
import { patiently, type Preparation } from '../directory/prepare.ts'
import { holdsUnpublishedWork, removeDirectory } from '../directory/reclaim.ts'
import type { Host } from '../host.ts'
import { CLONE, SCRATCH, SESSION } from './archives.ts'
import { lineageOf, setLineage } from './lineage.ts'

/** Answers where it went, if it was worth keeping. */
async function clearOutdated(host: Host, ticket: Ticket): Promise<string | undefined> {
  if (!readState(folderOf(host.stateDir, ticket.id))) return undefined
  const directory = new Directory(host, ticket.id, ticket.repository)
  if (!(await holdsUnpublishedWork(host, directory, ticket))) {
    await removeDirectory(host, directory, ticket.id)
    return undefined
  }
  // As deep as it was, so that it still finds the objects that it borrows.
  const aside = join(host.stateDir, 'set-aside', `${ticket.id}-${Date.now()}`)
  await mkdir(join(aside, '..'), { recursive: true })
  await rename(directory.folder.root, aside)
  await rm(join(foldersIn(host.stateDir), ticket.id), { force: true })
  return aside
}

/** An archive that cannot be unpacked stays where it is, for a person to look into. */
async function unpack({ directory, transcript, signal }: Preparation, name: string, script: string, archive: string) {
  const file = join(directory.folder.provided, `${name}.tgz`)
  await writeFile(file, archive, 'base64')
  try {
    await directory.run(script, [file], signal)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    transcript.add({ kind: 'host', text: `${file} could not be restored. ${messageOf(error)}`, failed: true })
    return false
  }
  await rm(file)
  return true
}

/** Brings this node's folder up to the Ticket's checkpoint, if another node made that. Safe to repeat. */
export async function restoreCheckpoint(launch: Omit<Preparation, 'directory'>): Promise<void> {
  const { host, ticket, transcript, signal } = launch
  const stored = await findCheckpointId(host.store.db, ticket.id)
  if (!stored || lineageOf(folderOf(host.stateDir, ticket.id)).includes(stored)) return
  const checkpoint = await findCheckpoint(host.store.db, ticket.id)
  if (!checkpoint) return

  transcript.add({ kind: 'host', text: `Taking over on ${host.node}, from the last checkpoint.` })
  const aside = await clearOutdated(host, ticket)
  if (aside) transcript.add({ kind: 'host', text: `This node's earlier directory is kept as ${aside}` })
  const directory = new Directory(host, ticket.id, ticket.repository)
  const preparation = { ...launch, directory }
  const { session, work } = checkpoint
  if (work) {
    await patiently(preparation, () => checkOut(host, directory, ticket, signal))
    const restored = await unpack(preparation, 'work', (ticket.repository ? CLONE : SCRATCH).unpack, work)
    directory.state = restored ? { ...directory.state, phase: 'trimmed' } : { phase: 'fresh' }
  }
  if (session) await unpack(preparation, 'session', SESSION.unpack, session)
  setLineage(directory.folder, [checkpoint.id])
}
