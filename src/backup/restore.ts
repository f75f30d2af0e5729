import { existsSync } from 'node:fs'
import { mkdir, mkdtempDisposable, readFile, realpath, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { extract } from 'tar'
import { findService } from '../api/service-file.ts'
import { Fault, messageOf } from '../domain/problem.ts'
import { folderOf, foldersIn } from '../executor/directory/folder.ts'
import type { Sandbox } from '../executor/sandbox/sandbox.ts'
import { databaseFile, openSqlite } from '../store/sqlite.ts'
import { type Contents, CONTENTS_FILE, contentsSchema, type OnProgress, WORKER_FILES } from './contents.ts'
import { unpackWorkerFiles } from './worker-files.ts'

/** The records go last, so that a service never finds them without the rest. */
const partsOf = (dir: string) => [join(dir, 'mirrors'), foldersIn(dir), join(dir, 'node'), databaseFile(dir)]

export function refuseUnlessUnused(stateDir: string): void {
  const service = findService(stateDir)
  if (service) throw new Fault(`A service is running on ${stateDir} (process ${service.pid})`, 'Stop it first')
  if ([...partsOf(stateDir), `${databaseFile(stateDir)}-wal`].some((path) => existsSync(path)))
    throw new Fault(`${stateDir} already holds state`, 'Move that folder aside, or set another `stateDir`')
}

/** Unpacks and checks everything beside its place, and only then moves it there. */
export async function restore(
  stateDir: string,
  sandbox: Sandbox,
  file: string,
  progress: OnProgress,
): Promise<Contents> {
  refuseUnlessUnused(stateDir)
  await mkdir(stateDir, { recursive: true, mode: 0o700 })
  await using scratch = await mkdtempDisposable(join(await realpath(stateDir), '.restore-'))

  progress('Unpacking')
  const contents = await unpack(file, scratch.path)
  // Opening them refuses records that are damaged, or from a newer release.
  if (contents.records) await (await openSqlite(scratch.path)).close()
  for (const id of contents.directories) {
    progress(`Unpacking the directory and Session of ${id}`)
    const folder = folderOf(scratch.path, id)
    await unpackWorkerFiles(sandbox, folder, join(folder.root, WORKER_FILES))
    await rm(join(folder.root, WORKER_FILES))
  }

  refuseUnlessUnused(stateDir)
  for (const part of partsOf(''))
    if (existsSync(join(scratch.path, part))) await rename(join(scratch.path, part), join(stateDir, part))
  return contents
}

async function unpack(file: string, cwd: string): Promise<Contents> {
  try {
    await extract({
      file,
      cwd,
      strict: true,
      preserveOwner: false,
      maxDecompressionRatio: Infinity,
      filter: (_path, { type }) => type === 'File' || type === 'Directory',
    })
    const contents = contentsSchema.safeParse(
      JSON.parse(await readFile(join(cwd, CONTENTS_FILE), 'utf8').catch(() => '{}')),
    )
    if (!contents.success || contents.data.records !== existsSync(databaseFile(cwd)))
      throw new Error('it is not a backup that this release can read')
    return contents.data
  } catch (cause) {
    const fix = 'Give a whole file that `dsh-superagent backup` wrote, and check that the disk has room'
    throw new Fault(`${file} cannot be restored: ${messageOf(cause)}`, fix, { cause })
  }
}
