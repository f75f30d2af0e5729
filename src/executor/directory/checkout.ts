import { join, relative } from 'node:path'
import { threadParts } from '../../domain/ids.ts'
import { messageOf } from '../../domain/problem.ts'
import { isOpen, type Ticket } from '../../domain/ticket.ts'
import type { RepositoryRef } from '../../domain/trigger.ts'
import type { PullRequestCheckout } from '../../sources/contract.ts'
import { unlessAborted } from '../../support/abort.ts'
import { commitAt, contains } from '../git/host-git.ts'
import type { DefaultBranch, Mirror } from '../git/mirror.ts'
import { repositoryPort } from '../git/mirrors.ts'
import { mirrorSubmodules } from '../git/submodules.ts'
import type { Host } from '../host.ts'
import type { Directory } from './directory.ts'
import type { Checkout } from './folder.ts'
import { provideGitSettings } from './provided.ts'

export const DEFAULT_IDENTITY = { name: 'Superagent', email: 'superagent@localhost' }

/** A git that was killed leaves its locks behind. Only for a directory in which nothing is running. */
export const REMOVE_LOCKS = `find .git -name objects -prune -o -name '*.lock' -type f -exec rm -f {} + 2>/dev/null || true`

/** Safe to repeat. The paths that it writes are relative, so that the state folder can be moved. */
const CHECK_OUT = `
${REMOVE_LOCKS}
git init --quiet --template= --initial-branch=work
git config include.path ../../provided/gitconfig
mkdir -p .git/hooks .git/info .git/objects/info
echo "$1" >.git/objects/info/alternates
cat >.git/hooks/commit-msg <<'HOOK'
#!/bin/sh
credit=$(git config superagent.credit)
[ -z "$credit" ] || git interpret-trailers --in-place --if-exists addIfDifferent --trailer "$credit" "$1"
HOOK
chmod +x .git/hooks/commit-msg
git config lfs.skipdownloaderrors true
[ -z "$3" ] || ! git lfs version >/dev/null 2>&1 || git lfs install --local --skip-repo
git fetch --quiet --prune --update-shallow --no-recurse-submodules origin $4
[ -z "$2" ] || git checkout --quiet --force -B work "$2"`

const FETCH = 'git fetch --quiet --prune --update-shallow --no-recurse-submodules origin'

const LINK_SUBMODULE = `
git -C "$1" config "submodule.$2.url" "$4"
if [ -z "$5" ] && [ -e "$1/$3/.git" ]; then
  git -C "$1/$3" remote set-url origin "$4"
  exec git -C "$1/$3" fetch --quiet
fi
git -C "$1" -c protocol.file.allow=always -c lfs.skipdownloaderrors=true submodule --quiet update --init -- "$3"`

/** The open pull request that the Ticket started on, if it did. */
export async function pullRequestOf(host: Host, ticket: Ticket): Promise<PullRequestCheckout | undefined> {
  const { source, key } = threadParts(ticket.threadId)
  if (ticket.repository?.source !== source) return undefined
  return repositoryPort(host.sources, ticket.repository).pullRequest?.(key)
}

/** Where the Ticket's published work stands, unless that was merged or closed. */
async function publishedCommit(mirror: Mirror, ticket: Ticket, base: DefaultBranch): Promise<string | undefined> {
  const over = ticket.pullRequests.some((each) => each.branch === ticket.branch && !isOpen(each))
  if (over || ticket.headRepository) return undefined
  const commit = await commitAt(mirror.path, `refs/heads/${ticket.branch}`)
  return commit && base.commit && (await contains(mirror.path, base.commit, commit)) ? undefined : commit
}

async function findStart(host: Host, repository: RepositoryRef, ticket?: Ticket): Promise<Omit<Checkout, 'warnings'>> {
  const mirror = host.mirrors.of(repository)
  const [caughtUp, pullRequest, identity = DEFAULT_IDENTITY] = await Promise.all([
    mirror.catchUp(),
    ticket && pullRequestOf(host, ticket),
    repositoryPort(host.sources, repository).identity?.(),
  ])
  const published = ticket && ticket.heads.length > 0
  if (!pullRequest && !published) return { commit: caughtUp.commit, defaultBranch: caughtUp, identity }
  const defaultBranch = await mirror.fetch(pullRequest?.ref)
  const commit =
    (published && (await publishedCommit(mirror, ticket, defaultBranch))) ||
    (pullRequest ? await commitAt(mirror.path, pullRequest.ref) : defaultBranch.commit)
  return { commit, defaultBranch, pullRequest, identity }
}

/** Answers whether the commit uses LFS. Missing files are worth only a warning, as most work needs none of them. */
async function fetchLargeFiles(mirror: Mirror, commit: string, warnings: string[]): Promise<boolean> {
  return mirror.fetchLargeFiles(commit).catch((error) => {
    warnings.push(`The LFS files could not be fetched: ${messageOf(error)}`)
    return true
  })
}

/** Answers with what went wrong. Without `move`, a submodule that is there is only fetched. */
async function linkSubmodules(
  host: Host,
  directory: Directory,
  base: DefaultBranch,
  move: boolean,
  signal: AbortSignal,
) {
  if (!directory.repository || !base.commit) return []
  const { submodules, failures } = await unlessAborted(
    signal,
    mirrorSubmodules(host.mirrors, directory.repository, base.commit),
  )
  for (const { parent, name, path, mirror } of submodules) {
    await directory.run(LINK_SUBMODULE, [parent, name, path, mirror, move ? 'move' : ''], signal).catch((error) => {
      signal.throwIfAborted()
      failures.push(`The submodule ${join(parent, path)} could not be checked out: ${messageOf(error)}`)
    })
  }
  return failures
}

/** Puts a fresh directory at the commit where the Ticket starts. A spare's that is already there is left alone. */
export async function checkOut(host: Host, directory: Directory, ticket: Ticket | undefined, signal: AbortSignal) {
  const { repository, folder } = directory
  if (!repository) return
  const mirror = host.mirrors.of(repository)
  const start = await unlessAborted(signal, findStart(host, repository, ticket))
  const { warnings: earlierWarnings, ...earlier } = directory.state.checkout ?? {}
  if (earlierWarnings?.length === 0 && JSON.stringify(earlier) === JSON.stringify(start)) return

  const checkout: Checkout = { ...start, warnings: [] }
  const { commit = '', defaultBranch, warnings } = checkout
  directory.state = { phase: 'fresh' }
  await provideGitSettings(folder, mirror.path, checkout)
  const largeFiles = commit && (await unlessAborted(signal, fetchLargeFiles(mirror, commit, warnings)))
  const borrowed = relative(join(folder.work, '.git/objects'), join(mirror.path, 'objects'))
  const detached = commit && !defaultBranch.name ? '+refs/detached:refs/remotes/origin/detached' : ''
  await directory.run(CHECK_OUT, [borrowed, commit, largeFiles ? 'lfs' : '', detached], signal)
  warnings.push(...(await linkSubmodules(host, directory, defaultBranch, true, signal)))
  directory.state = { phase: 'fresh', checkout }
}

/** Brings the newest upstream commits into the directory's remote refs, and moves nothing else. */
export async function syncDirectory(host: Host, directory: Directory, repository: RepositoryRef, signal: AbortSignal) {
  const mirror = host.mirrors.of(repository)
  const defaultBranch = await unlessAborted(signal, mirror.fetch(directory.state.checkout?.pullRequest?.ref))
  const warnings: string[] = []
  if (defaultBranch.commit) await unlessAborted(signal, fetchLargeFiles(mirror, defaultBranch.commit, warnings))
  await directory.run(FETCH, [], signal)
  warnings.push(...(await linkSubmodules(host, directory, defaultBranch, false, signal)))
  return { defaultBranch, warnings }
}
