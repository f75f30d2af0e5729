import type { Readable } from 'node:stream'
import { Refusal } from '../../domain/problem.ts'
import type { Ticket } from '../../domain/ticket.ts'
import type { Identity } from '../directory/folder.ts'
import { contains, git, lines, readGit, tryGit } from '../git/host-git.ts'
import { findSecrets, LONGEST_SHAPE } from '../secret-scan.ts'
import { LARGEST_OFFER_MB, LONGEST_LISTING, type Offer, tooLarge } from './offer.ts'

const MOST_SUSPECTS = 200
/** A pack is compressed, so its size alone does not bound a scan. */
const MOST_UNPACKED_BYTES = 5 * LARGEST_OFFER_MB * 2 ** 20

export interface NewObject {
  id: string
  type: string
  size: number
  path: string
}

/** Lists the offer's commits that none of `others` has. */
export function overNew({ path, head }: Offer, others: string[], args: string[], signal: AbortSignal): Promise<string> {
  const input = `${[head, ...others.map((each) => `^${each}`)].join('\n')}\n`
  return readGit(path, [...args, '--stdin'], { input, signal, bounded: true }, async (output) => {
    let text = ''
    for await (const piece of output.setEncoding('utf8')) if ((text += piece).length > LONGEST_LISTING) throw tooLarge()
    return text
  })
}

export async function newObjects(offer: Offer, known: string[], signal: AbortSignal): Promise<NewObject[]> {
  const listed = await overNew(offer, known, ['rev-list', '--objects'], signal)
  const format = '--batch-check=%(objectname) %(objecttype) %(objectsize) %(rest)'
  const objects = lines(await git(offer.path, ['cat-file', format], { input: listed, signal })).map((line) => {
    const [id = '', type = '', size, ...path] = line.split(' ')
    return { id, type, size: Number(size), path: path.join(' ') }
  })
  if (objects.reduce((sum, { size }) => sum + size, 0) > MOST_UNPACKED_BYTES) throw tooLarge()
  return objects
}

/** What looks like a secret in a stream, each with the place of the piece in which it was seen. */
export async function scan(stream: Readable, known: string[]): Promise<Map<string, { what: string; at: number }>> {
  const overlap = Math.max(LONGEST_SHAPE, ...known.map(({ length }) => length))
  const found = new Map<string, { what: string; at: number }>()
  let [carried, passed] = ['', 0]
  for await (const piece of stream.setEncoding('latin1')) {
    const text = carried + piece
    for (const { value, what } of findSecrets(text, known)) {
      if (!found.has(value)) found.set(value, { what, at: passed - carried.length + text.indexOf(value) })
      if (found.size > MOST_SUSPECTS) return found
    }
    passed += piece.length
    carried = text.slice(-overlap)
  }
  return found
}

export function holdsSecret(where: string, what: string): Refusal {
  const advice = 'Take it out of every new commit (amend or rebase; deleting it in a later commit is not enough).'
  return new Refusal('forbidden', `${where} holds what looks like ${what}. ${advice}`)
}

/** Reads every new file, file name and commit message, in every commit. What the base already holds is no leak. */
export async function refuseSecrets(
  { path }: Offer,
  objects: NewObject[],
  { secrets, base, signal }: { secrets: string[]; base: string | undefined; signal: AbortSignal },
): Promise<void> {
  const input = objects.map(({ id }) => `${id}\n`).join('')
  const found = await readGit(path, ['cat-file', '--batch=-'], { input, signal }, (output) => scan(output, secrets))
  for (const [value, { what, at }] of found) {
    const searchable = base && found.size <= MOST_SUSPECTS && !value.includes('\n')
    if (searchable && (await tryGit(path, ['grep', '-qF', '-f', '-', base], { input: value, signal })) !== undefined)
      continue
    // Each object comes between the line `-` and a line break.
    let end = 0
    const object = objects.find(({ size }) => (end += size + 3) > at)
    throw holdsSecret(object?.type === 'blob' ? object.path : 'A commit message or a file name', what)
  }
}

/** The committer is how the Ticket's own commits are later told from a person's. */
export async function refuseOtherCommitters(offer: Offer, known: string[], { email }: Identity, signal: AbortSignal) {
  const commits = lines(await overNew(offer, known, ['rev-list', '--no-commit-header', '--format=%h %ce'], signal))
  const other = commits.find((line) => line.slice(line.indexOf(' ') + 1) !== email)
  if (!other) return
  const advice = `Leave git's user settings as they were (${email}), and commit it again.`
  throw new Refusal('forbidden', `Commit ${other.split(' ')[0]} was not committed as the agent. ${advice}`)
}

/** After a squash or rebase merge the old commits are not on the base, and would be proposed a second time. */
export async function refuseMergedWork({ path, head }: Offer, ticket: Ticket, base: string): Promise<void> {
  const merged = ticket.pullRequests.some(({ branch, state }) => branch === ticket.branch && state === 'merged')
  for (const old of merged ? ticket.heads.toReversed() : []) {
    if (!(await contains(path, head, old)) || (await contains(path, base, old))) continue
    const advice = `Call \`sync\`, then \`git rebase --onto "$SUPERAGENT_BASE" ${old}\`.`
    throw new Refusal('conflict', `The commits up to ${old} were merged already. ${advice}`)
  }
}
