import { existsSync } from 'node:fs'
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { messageOf, Refusal } from '../../domain/problem.ts'
import type { Diff } from '../../domain/transcript.ts'
import type { Directory } from '../directory/directory.ts'
import { commitAt, git, GitFailure, readGit, tryGit } from '../git/host-git.ts'
import type { Mirror } from '../git/mirror.ts'

export const LARGEST_OFFER_MB = 100
/** Room for the names of about half a million files. */
export const LONGEST_LISTING = 64_000_000
const LONGEST_PATCH = 1_000_000
const HEAD_REF = 'refs/offer/head'

const DESCRIBE =
  'echo "$(git rev-parse --quiet --verify HEAD)"; git -c core.quotePath=false status --porcelain | head -n 20'
const PACK = 'git rev-list --objects "$1" --not --remotes=origin | git pack-objects --quiet --stdout'

/**
 * A worker's commits in a bare repository of the host's, which borrows from the mirror. They stay out of the
 * mirror itself, where other Tickets could read them and nothing is ever removed.
 */
export interface Offer {
  path: string
  head: string
  /** Every commit that the repository already has on a branch or tag is reached from one of these. */
  upstream: string[]
}

export async function describeWork(directory: Directory, signal: AbortSignal) {
  const [head = '', ...uncommitted] = (await directory.run(DESCRIBE, [], signal)).slice(0, 4000).split('\n')
  return { head: /^[0-9a-f]{40}$/.test(head) ? head : undefined, uncommitted }
}

/** Trees that name one another many times over are small, yet would fill the disk of whoever checks them out. */
function refuseEndlessTree(path: string, head: string, signal: AbortSignal): Promise<void> {
  return readGit(path, ['ls-tree', '-r', '-t', head], { signal }, async (output) => {
    let bytes = 0
    for await (const piece of output) if ((bytes += piece.length) > LONGEST_LISTING) throw tooLarge()
  })
}

/** Has the commits packed inside the sandbox, and takes in the pack as one from a stranger. */
export async function receiveOffer(
  directory: Directory,
  mirror: Mirror,
  head: string,
  signal: AbortSignal,
): Promise<Offer> {
  const path = directory.folder.offer
  await rm(path, { recursive: true, force: true })
  await mkdir(path)
  await git(path, ['init', '--quiet', '--bare', '--template='])
  await writeFile(join(path, 'objects/info/alternates'), relative(join(path, 'objects'), join(mirror.path, 'objects')))
  if (existsSync(join(mirror.path, 'shallow'))) await copyFile(join(mirror.path, 'shallow'), join(path, 'shallow'))

  const file = join(path, 'objects/pack/pack-offer.pack')
  const size = await directory.save(PACK, [head], { file, limit: LARGEST_OFFER_MB * 2 ** 20 }, signal)
  if (size === undefined) throw tooLarge()
  try {
    await git(path, ['index-pack', '--strict', file], { signal, bounded: true })
    await git(path, ['update-ref', HEAD_REF, `${head}^{commit}`])
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error
    throw new Refusal('invalid', `The commits are not sound. ${messageOf(error)}`)
  }
  if ((await commitAt(path, HEAD_REF)) !== head) throw new Refusal('invalid', 'HEAD is not a commit')
  await refuseEndlessTree(path, head, signal)
  const tips = await git(mirror.path, ['rev-parse', '--branches', '--tags', '--glob=refs/detache[d]'])
  return { path, head, upstream: tips.split('\n').filter(Boolean) }
}

export function tooLarge(): Refusal {
  return new Refusal(
    'too_large',
    `The new commits are too large: over ${LARGEST_OFFER_MB} MB, or too many files. Leave build output and data out of them.`,
  )
}

/** What the offer changes of the base. Read on the host, so it is what would be pushed whatever the worker says. */
export async function diffOf({ path, head }: Offer, base: string | undefined, signal: AbortSignal): Promise<Diff> {
  const forkPoint = base && (await tryGit(path, ['merge-base', base, head]))
  const from = forkPoint || (await git(path, ['hash-object', '-t', 'tree', '/dev/null']))
  return readGit(
    path,
    ['diff-tree', '--patch', '--find-renames', from, head],
    { signal, bounded: true },
    async (output) => {
      let patch = ''
      for await (const text of output.setEncoding('utf8')) {
        patch += text
        if (patch.length > LONGEST_PATCH) return { patch: patch.slice(0, LONGEST_PATCH), truncated: true }
      }
      return { patch, truncated: false }
    },
  )
}
