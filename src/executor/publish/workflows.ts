import { Refusal } from '../../domain/problem.ts'
import type { Ticket } from '../../domain/ticket.ts'
import { lines, readGit, tryGit } from '../git/host-git.ts'
import { overNew } from './checks.ts'
import { LONGEST_LISTING, type Offer, tooLarge } from './offer.ts'

/** Each costs up to three runs of git, and an ordinary merge takes two. */
const MOST_COMPARISONS = 400

const CI_FILES = [
  /^\.(?:github|gitea|forgejo)(?:$|\/(?:workflows|actions)(?:$|\/))/i,
  /^\.(?:circleci|buildkite|woodpecker|gitlab\/ci)(?:$|\/)/i,
  /^(?:\.(?:gitlab-ci|travis|drone|woodpecker|cirrus)|\.?(?:azure-pipelines|bitbucket-pipelines|appveyor))\.ya?ml$/i,
  /(?:^|\/)Jenkinsfile$/,
]

/** Each line of `commits` is a commit, followed by another if it is to be compared with that and not its parents. */
function ciFilesChanged({ path }: Offer, commits: string, signal: AbortSignal): Promise<Set<string>> {
  const args = ['diff-tree', '--stdin', '-r', '-c', '-z', '--root', '--name-only', '--no-commit-id', '--no-renames']
  return readGit(path, args, { input: commits, signal, bounded: true }, async (output) => {
    const changed = new Set<string>()
    let [rest, count] = ['', 0]
    for await (const piece of output.setEncoding('utf8')) {
      const paths = (rest + piece).split('\0')
      rest = paths.pop() ?? ''
      for (const each of paths) if (CI_FILES.some((pattern) => pattern.test(each))) changed.add(each)
      if ((count += piece.length) > LONGEST_LISTING) throw tooLarge()
    }
    return changed
  })
}

/** What `side` changed since it parted from `other`, and the merge does not have as `side` has it. */
async function droppedFrom(offer: Offer, merge: string, side: string, other: string, signal: AbortSignal) {
  const differing = [...(await ciFilesChanged(offer, `${merge} ${side}\n`, signal))]
  if (differing.length === 0) return undefined
  const forkPoints = lines(await tryGit(offer.path, ['merge-base', '--all', side, other], { signal }))
  if (forkPoints.length === 0) return differing[0]
  const changed = await ciFilesChanged(offer, forkPoints.map((each) => `${side} ${each}\n`).join(''), signal)
  return differing.find((each) => changed.has(each))
}

/** A merge can bring back an old workflow by taking one parent's side, and then no commit seems to change it. */
async function undoneByMerge(offer: Offer, signal: AbortSignal): Promise<string | undefined> {
  let comparisons = 0
  for (const line of lines(await overNew(offer, offer.upstream, ['rev-list', '--merges', '--parents'], signal))) {
    const [merge = '', ...parents] = line.split(' ')
    comparisons += parents.length * (parents.length - 1)
    if (comparisons > MOST_COMPARISONS)
      throw new Refusal('too_large', 'The new commits hold too many merges to check. Rebase them instead.')
    for (const side of parents) {
      for (const other of parents.filter((each) => each !== side)) {
        const dropped = await droppedFrom(offer, merge, side, other, signal)
        if (dropped) return dropped
      }
    }
  }
  return undefined
}

/** Pushed workflows run with the repository's secrets, so only someone's request may change them. */
export async function refuseWorkflows(offer: Offer, ticket: Ticket, signal: AbortSignal): Promise<void> {
  if (ticket.mandate.strength === 'explicit') return
  const [direct] = await ciFilesChanged(offer, await overNew(offer, offer.upstream, ['rev-list'], signal), signal)
  const changed = direct ?? (await undoneByMerge(offer, signal))
  if (!changed) return
  const why = 'Nobody explicitly asked for this work, so it may not change CI workflows.'
  throw new Refusal(
    'forbidden',
    `A commit changes ${changed}. ${why} Take that out of the commits, and say so in your Report.`,
  )
}
