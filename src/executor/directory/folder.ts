import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { DefaultBranch } from '../git/mirror.ts'

/** Everything on disk that is one Ticket's. Only `work` and `home` are the worker's to write. */
export interface Folder {
  root: string
  /** The Ticket's directory: a clone that borrows the mirror's objects. */
  work: string
  /** Holds the Session. */
  home: string
  /** What the host gives the worker to read: git settings, the execution environment, attachments. */
  provided: string
  /** A bare repository of the host's, for as long as a `publish` lasts. */
  offer: string
}

export interface Identity {
  name: string
  email: string
}

/** What the host knows of a checkout. */
export interface Checkout {
  /** Absent in an empty repository. */
  commit?: string | undefined
  defaultBranch: DefaultBranch
  /** Someone's pull request that the Ticket started on. */
  pullRequest?: { ref: string; head: string; base: string } | undefined
  identity: Identity
  /** What could not be fetched, for the worker to know. */
  warnings: string[]
}

export interface FolderState {
  /**
   * `fresh`: no worker has had it, so it may be reset. `trimmed`: it holds the work, but not what the prepare
   * command made. `reclaimed`: it is being removed.
   */
  phase: 'fresh' | 'in-use' | 'trimmed' | 'reclaimed'
  checkout?: Checkout | undefined
  /** It was found to hold unpublished work, and is not looked at again until a worker has had it. */
  kept?: true
}

export const foldersIn = (stateDir: string) => join(stateDir, 'tickets')

/** A Ticket that adopted a spare worker has a link to the spare's folder, as a running sandbox cannot be moved. */
export function folderOf(stateDir: string, name: string): Folder {
  const entry = join(foldersIn(stateDir), name)
  const root = existsSync(entry) ? realpathSync(entry) : entry
  return {
    root,
    work: join(root, 'work'),
    home: join(root, 'home'),
    provided: join(root, 'provided'),
    offer: join(root, 'offer.git'),
  }
}

export function readState({ root }: Folder): FolderState | undefined {
  const file = join(root, 'state.json')
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined
}

export function writeState({ root }: Folder, state: FolderState): void {
  writeFileSync(join(root, 'state.new'), JSON.stringify(state))
  renameSync(join(root, 'state.new'), join(root, 'state.json'))
}
