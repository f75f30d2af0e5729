import { randomUUID } from 'node:crypto'
import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { AssignmentId } from '../../domain/ids.ts'
import { messageOf } from '../../domain/problem.ts'
import type { Directory } from '../directory/directory.ts'
import type { Host } from '../host.ts'
import { CLONE, SCRATCH, SESSION } from './archives.ts'
import { lineageOf, setLineage } from './lineage.ts'

const LARGEST_MB = 32

/** With one node, the folder itself is all that is needed. */
export const takesCheckpoints = ({ store }: Host) => store.dialect === 'postgres'

function baseRefs({ state: { checkout } }: Directory): string[] {
  const names = [checkout?.defaultBranch.name ?? 'detached', checkout?.pullRequest?.base]
  return names.flatMap((name) => (name ? `refs/remotes/origin/${name}` : []))
}

/** Stores the Session and the unpublished work for another node. Answers with what could not be kept, and why. */
export async function saveCheckpoint(
  host: Host,
  id: AssignmentId,
  directory: Directory,
  signal: AbortSignal,
): Promise<string[]> {
  const { engine, secrets } = host
  const { folder, repository } = directory
  const file = join(folder.root, 'checkpoint.tgz')
  const lacks: string[] = []
  let limit = LARGEST_MB * 2 ** 20

  async function archive(what: string, script: string, args: string[]): Promise<string | null> {
    try {
      const size = await directory.save(script, args, { file, limit }, signal)
      if (size === undefined) throw new Error(`a checkpoint holds at most ${LARGEST_MB} MB`)
      limit -= size
      return await readFile(file, 'base64')
    } catch (error) {
      signal.throwIfAborted()
      lacks.push(`${what} is on this node only: ${secrets.mask(messageOf(error))}`)
      return null
    } finally {
      await rm(file, { force: true })
    }
  }

  const session = await archive('The Session', SESSION.pack, [])
  const work = await archive('The unpublished work', (repository ? CLONE : SCRATCH).pack, baseRefs(directory))
  const checkpoint = { id: randomUUID(), session, work }
  // Whichever of the two the store holds after a crash, the folder is not outdated.
  setLineage(folder, [...lineageOf(folder), checkpoint.id])
  await engine.saveCheckpoint(id, checkpoint)
  setLineage(folder, [checkpoint.id])
  return lacks
}
