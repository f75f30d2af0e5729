import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Folder } from '../directory/folder.ts'

const fileOf = ({ root }: Folder) => join(root, 'checkpoints')

/** The checkpoints that a folder is at least as new as. With any other in the store, another node has worked since. */
export function lineageOf(folder: Folder): string[] {
  return existsSync(fileOf(folder)) ? readFileSync(fileOf(folder), 'utf8').split('\n') : []
}

export function setLineage(folder: Folder, ids: string[]): void {
  writeFileSync(fileOf(folder), ids.join('\n'))
}
