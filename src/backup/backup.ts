import { createWriteStream, existsSync } from 'node:fs'
import { cp, mkdir, mkdtempDisposable, readdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import Database from 'better-sqlite3'
import { create } from 'tar'
import type { Config } from '../config/schema.ts'
import { Fault } from '../domain/problem.ts'
import { type Folder, folderOf, foldersIn, readState, writeState } from '../executor/directory/folder.ts'
import { SPARE_PREFIX } from '../executor/directory/reclaim.ts'
import type { Sandbox } from '../executor/sandbox/sandbox.ts'
import { databaseFile } from '../store/sqlite.ts'
import { type Contents, CONTENTS_FILE, type OnProgress, WORKER_FILES } from './contents.ts'
import { packWorkerFiles } from './worker-files.ts'

const COPY_ATTEMPTS = 3
/** In one step, as a copy made in several begins again whenever the service writes. */
const ALL_PAGES = 0x7fffffff

export interface Backup extends Contents {
  file: string
  bytes: number
  /** For each directory that is not whole in it, why. */
  incomplete: string[]
}

/**
 * Copies the records first, then the Tickets' folders, then the mirrors. Each is at least as new as what refers to it,
 * so the copy is one that a crash could have left. The file appears only when it is whole.
 */
export async function backUp(config: Config, sandbox: Sandbox, file: string, progress: OnProgress): Promise<Backup> {
  const records = config.database === undefined
  if (!existsSync(records ? databaseFile(config.stateDir) : config.stateDir))
    throw new Fault(
      `There is nothing to back up in ${config.stateDir}`,
      "Name the service's configuration with --config",
    )
  const stateDir = await realpath(config.stateDir)
  await using scratch = await mkdtempDisposable(join(dirname(file), '.backup-'))
  const copy = join(scratch.path, 'state')
  await mkdir(copy)

  const contents: Contents = { format: 1, createdAt: Date.now(), records, directories: [] }
  if (records) {
    progress('Copying the records')
    await copyRecords(stateDir, copy)
  }
  await copyIfThere(join(stateDir, 'node'), join(copy, 'node'))

  const incomplete = []
  const gitSettings = []
  for (const id of await namesIn(foldersIn(stateDir))) {
    if (id.startsWith(SPARE_PREFIX)) continue
    const [from, to] = [folderOf(stateDir, id), folderOf(copy, id)]
    if (!holdsWork(from)) continue
    progress(`Copying the directory and Session of ${id}`)
    const unread = await copyDirectory(sandbox, from, to)
    if (unread !== undefined) incomplete.push(`${id}: ${unread}`)
    contents.directories.push(id)
    gitSettings.push(await readFile(join(to.provided, 'gitconfig'), 'utf8').catch(() => ''))
  }
  for (const name of await namesIn(join(stateDir, 'mirrors'))) {
    if (!gitSettings.some((text) => text.includes(name))) continue
    progress('Copying the commits that the directories build on')
    await copyMirrors(join(stateDir, 'mirrors', name), join(copy, 'mirrors', name))
  }

  progress('Compressing')
  await writeFile(join(copy, CONTENTS_FILE), JSON.stringify(contents))
  const archive = join(scratch.path, basename(file) + '.part')
  const packed = create({ cwd: copy, gzip: true, portable: true, strict: true }, await readdir(copy))
  await pipeline(packed, createWriteStream(archive, { mode: 0o600, flush: true }))
  await rename(archive, file)
  return { file, bytes: (await stat(file)).size, ...contents, incomplete }
}

async function copyRecords(stateDir: string, copy: string): Promise<void> {
  const database = new Database(databaseFile(stateDir), { readonly: true })
  try {
    await database.backup(databaseFile(copy), { progress: () => ALL_PAGES })
  } finally {
    database.close()
  }
}

function holdsWork(folder: Folder): boolean {
  const phase = readState(folder)?.phase
  return existsSync(folder.work) && phase !== 'fresh' && phase !== 'reclaimed'
}

async function copyDirectory(sandbox: Sandbox, from: Folder, to: Folder): Promise<string | undefined> {
  await mkdir(to.root, { recursive: true })
  writeState(to, { ...readState(from), phase: 'trimmed' })
  await copyIfThere(from.provided, to.provided)
  return packWorkerFiles(sandbox, from, join(to.root, WORKER_FILES))
}

/**
 * A directory borrows its mirror's objects, and the platform may have dropped some of those since, so they are no
 * mere cache. The second pass adds the objects of whatever was fetched or repacked during the first.
 */
async function copyMirrors(from: string, to: string): Promise<void> {
  await copyIfThere(from, to)
  for (const name of await namesIn(to)) await copyIfThere(join(from, name, 'objects'), join(to, name, 'objects'))
}

/** For what the host alone writes. A running service may remove a file between its being listed and being read. */
async function copyIfThere(from: string, to: string): Promise<void> {
  for (let attempt = 1; existsSync(from); attempt++) {
    try {
      return await cp(from, to, { recursive: true, force: false })
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || attempt === COPY_ATTEMPTS) throw error
    }
  }
}

async function namesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? readdir(folder) : []
}
