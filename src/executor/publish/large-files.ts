import { createHash } from 'node:crypto'
import { createReadStream, existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { Refusal } from '../../domain/problem.ts'
import type { Directory } from '../directory/directory.ts'
import { git } from '../git/host-git.ts'
import type { Mirror } from '../git/mirror.ts'
import { holdsSecret, type NewObject, scan } from './checks.ts'
import { LARGEST_OFFER_MB, type Offer, tooLarge } from './offer.ts'

const LONGEST_POINTER = 200
const MOST_LARGE_FILES = 200
const POINTER = /^(.*)\nversion https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\nsize \d+$/gm

const placeOf = (oid: string) => join('lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid)

/** Takes in the LFS files that new commits point to, checked like any other file. Answers with their ids. */
export async function receiveLargeFiles(
  offer: Offer,
  objects: NewObject[],
  from: { directory: Directory; mirror: Mirror; secrets: string[]; signal: AbortSignal },
): Promise<string[]> {
  const { directory, mirror, secrets, signal } = from
  const small = objects.filter(({ type, size }) => type === 'blob' && size <= LONGEST_POINTER)
  const input = small.map(({ id, path }) => `${id} ${path}\n`).join('')
  const blobs = await git(offer.path, ['cat-file', '--batch=%(rest)'], { input, signal })
  const pointers = new Map([...blobs.matchAll(POINTER)].map(([, path = '', oid = '']) => [oid, path]))
  const added = [...pointers].filter(([oid]) => !existsSync(join(mirror.path, placeOf(oid))))
  if (added.length > MOST_LARGE_FILES)
    throw new Refusal('too_large', `At most ${MOST_LARGE_FILES} new LFS files can be published at once`)

  let limit = LARGEST_OFFER_MB * 2 ** 20
  const received: string[] = []
  for (const [oid, path] of added) {
    const file = join(offer.path, placeOf(oid))
    await mkdir(dirname(file), { recursive: true })
    const size = await directory.save(
      '[ ! -f "$1" ] || cat "$1"',
      [join('.git', placeOf(oid))],
      { file, limit },
      signal,
    )
    if (size === undefined) throw tooLarge()
    // A pointer with no file behind it is only text, such as a test's fixture.
    if (size === 0) continue
    limit -= size
    const hash = createHash('sha256')
    await pipeline(createReadStream(file), hash)
    if (hash.digest('hex') !== oid) throw new Refusal('invalid', `The LFS file ${path} does not match its pointer`)
    const [secret] = (await scan(createReadStream(file), secrets)).values()
    if (secret) throw holdsSecret(path, secret.what)
    received.push(oid)
  }
  return received
}
