import { Refusal } from '../../domain/problem.ts'
import type { Ticket } from '../../domain/ticket.ts'
import type { Remote } from '../../sources/contract.ts'
import type { Identity } from '../directory/folder.ts'
import { commitAt, contains, git, GitFailure, isLocal, lines, UPSTREAM } from '../git/host-git.ts'
import type { Offer } from './offer.ts'

/** A repository on this machine is someone's checkout: its hooks do not run and its working tree does not move. */
const LOCAL_RECEIVER =
  'git -c core.hooksPath=/dev/null -c receive.denyCurrentBranch=refuse -c receive.autogc=false receive-pack'

export interface Push {
  offer: Offer
  /** As `clearToPush` answered. */
  ticket: Ticket
  remote: Remote
  identity: Identity
  /** What it holds is not lost. The base would not do: the worker names that, and could name the branch itself. */
  defaultCommit: string | undefined
  largeFiles: string[]
  /** What the worker's clone calls the branch. */
  trackedAs: string
  signal: AbortSignal
}

/** A branch may be rewritten only where it stands as the Ticket left it, and only the agent's commits would go. */
async function mayReplace(
  { offer: { path, head }, ticket, identity, defaultCommit }: Push,
  tip: string,
): Promise<boolean> {
  if (!(await commitAt(path, tip))) return false
  if (await contains(path, head, tip)) return true
  if (!ticket.heads.includes(tip)) return false
  const dropped = ['rev-list', '--no-commit-header', '--format=<%ce>', tip, `^${head}`, `^${defaultCommit ?? head}`]
  return lines(await git(path, dropped)).every((committer) => committer === `<${identity.email}>`)
}

async function pushLargeFiles({ offer, remote, largeFiles, defaultCommit, signal }: Push): Promise<void> {
  if (largeFiles.length === 0) return
  // git-lfs takes its server from the .lfsconfig of HEAD, which must not be the worker's.
  if (defaultCommit) await git(offer.path, ['update-ref', 'HEAD', defaultCommit])
  await git(offer.path, ['lfs', 'push', '--object-id', UPSTREAM, ...largeFiles], { remote, signal })
}

/** Pushes the offer to the Ticket's branch and nowhere else. Pushing the same again changes nothing. */
export async function pushOffer(push: Push): Promise<void> {
  const { offer, ticket, remote, trackedAs, signal } = push
  const ref = `refs/heads/${ticket.branch}`
  const listed = lines(await git(offer.path, ['ls-remote', UPSTREAM, ref], { remote, signal }))
  const tip = listed.find((line) => line.endsWith(`\t${ref}`))?.split('\t')[0] ?? ''
  if (tip === offer.head) return
  if (tip && !(await mayReplace(push, tip))) {
    const advice = `Call \`sync\`, put your commits on top of ${trackedAs} (rebase onto it, or merge it), and publish again.`
    throw new Refusal('conflict', `${ticket.branch} has someone else's commits, which this push would drop. ${advice}`)
  }
  const flags = ['--quiet', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no']
  if (isLocal(remote.url)) flags.push(`--receive-pack=${LOCAL_RECEIVER}`)
  try {
    await pushLargeFiles(push)
    // The lease makes the push fail if the branch moved since it was looked at.
    const lease = `--force-with-lease=${ref}:${tip}`
    await git(offer.path, ['push', ...flags, lease, UPSTREAM, `${offer.head}:${ref}`], { remote, signal })
  } catch (error) {
    throw error instanceof GitFailure ? new Refusal('conflict', `Nothing was pushed. ${error.message}`) : error
  }
}
