import { posix } from 'node:path'
import { Refusal } from '../../domain/problem.ts'
import { git } from './host-git.ts'
import type { Mirror } from './mirror.ts'

const LARGEST_KB = 256

/** The text of a file on the default branch, or the names in a folder. The path may be anyone's. */
export async function readDefaultBranch(mirror: Mirror, path: string): Promise<string | undefined> {
  if (/\p{Cc}/u.test(path)) return undefined
  const { commit } = await mirror.catchUp()
  if (!commit) return undefined
  const input = `${commit}:${posix.resolve('/', path).slice(1)}\n`
  const [, id, type, size] =
    /^(\w+) (blob|tree) (\d+)$/.exec(await git(mirror.path, ['cat-file', '--batch-check'], { input })) ?? []
  if (!id) return undefined
  if (Number(size) > LARGEST_KB * 1024) throw new Refusal('too_large', `${path} is over ${LARGEST_KB} KB`)
  if (type === 'tree') return git(mirror.path, ['ls-tree', '--name-only', id])
  const text = await git(mirror.path, ['cat-file', 'blob', id])
  if (text.includes('\0')) throw new Refusal('invalid', `${path} is not a text file`)
  return text
}
