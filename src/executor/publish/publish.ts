import { rm } from 'node:fs/promises'
import { Refusal } from '../../domain/problem.ts'
import { isOpen, type Ticket } from '../../domain/ticket.ts'
import type { RepositoryRef } from '../../domain/trigger.ts'
import type { Write } from '../../domain/write.ts'
import type { PullRequestBranch, PullRequestText } from '../../engine/publish.ts'
import type { PullRequestCheckout } from '../../sources/contract.ts'
import { saveDiff } from '../../store/queries/transcripts.ts'
import { unlessAborted } from '../../support/abort.ts'
import { fence, paragraphs, prompt } from '../../support/prompts.ts'
import { DEFAULT_IDENTITY, pullRequestOf } from '../directory/checkout.ts'
import { PULL_REQUEST_REF } from '../directory/provided.ts'
import { commitAt, contains } from '../git/host-git.ts'
import type { DefaultBranch, Mirror } from '../git/mirror.ts'
import { repositoryPort } from '../git/mirrors.ts'
import { outcomeOf } from '../tools/outcome.ts'
import type { Call } from '../tools/tool.ts'
import { newObjects, refuseMergedWork, refuseOtherCommitters, refuseSecrets } from './checks.ts'
import { receiveLargeFiles } from './large-files.ts'
import { describeWork, diffOf, type Offer, receiveOffer } from './offer.ts'
import { pushOffer } from './push.ts'
import { refuseWorkflows } from './workflows.ts'

const told = (section: string, slots = {}) => prompt(`worker/results#${section}`, slots)

/** The repository as it stands at this moment. */
interface Upstream {
  mirror: Mirror
  defaultBranch: DefaultBranch
  /** Someone's pull request that the Ticket started on, with the commit that its ref is at. */
  pullRequest: (PullRequestCheckout & { commit: string | undefined }) | undefined
  /** The branch that the work is for. */
  base: DefaultBranch
}

async function lookUpstream({ host, ticket }: Call, repository: RepositoryRef, asked?: string): Promise<Upstream> {
  const mirror = host.mirrors.of(repository)
  const found = await pullRequestOf(host, ticket)
  const defaultBranch = await mirror.fetch(found?.ref)
  const pullRequest = found && { ...found, commit: await commitAt(mirror.path, found.ref) }
  const name = asked ?? pullRequest?.base
  if (name === undefined) return { mirror, defaultBranch, pullRequest, base: defaultBranch }
  const commit = /[~^:@\s]/.test(name) ? undefined : await commitAt(mirror.path, `refs/heads/${name}`)
  if (!commit) throw new Refusal('not_found', `The repository has no branch "${name}" to use as the base`)
  return { mirror, defaultBranch, pullRequest, base: { name, commit } }
}

/** A pull request may come from the default branch itself, and that is never pushed to. */
function branchAskedFor(
  { pullRequest, defaultBranch }: Upstream,
  repository: RepositoryRef,
): PullRequestBranch | undefined {
  const push = pullRequest?.push
  return push?.repository === repository.name && push.branch === defaultBranch.name ? undefined : push
}

/** What was pushed before counts as new, so that a `publish` cut short can be repeated and its text changed. */
async function holdsNothingNew(
  { path, head }: Offer,
  ticket: Ticket,
  { base, pullRequest }: Upstream,
): Promise<boolean> {
  const stillOpen = ticket.pullRequests.every((each) => each.branch !== ticket.branch || isOpen(each))
  if (stillOpen && ticket.heads.includes(head)) return false
  for (const tip of [base.commit, pullRequest?.commit]) if (tip && (await contains(path, tip, head))) return true
  return false
}

/** Takes the commits out of the sandbox, and refuses those that may not leave it. */
async function checkedOffer(call: Call, upstream: Upstream) {
  const { host, ticket, directory, signal } = call
  const { mirror, base, pullRequest } = upstream
  const { head, uncommitted } = await describeWork(directory, signal)
  const leftOut = uncommitted.length > 0 && told('uncommitted', { files: fence(uncommitted.join('\n')) })
  const offer = head && (await receiveOffer(directory, mirror, head, signal))
  if (!offer || (await holdsNothingNew(offer, ticket, upstream)))
    throw new Refusal('conflict', paragraphs(told('nothing-to-publish'), leftOut))

  const known = [...offer.upstream, ...(pullRequest?.commit ? [pullRequest.commit] : [])]
  const secrets = host.secrets.values()
  const identity = directory.state.checkout?.identity ?? DEFAULT_IDENTITY
  const objects = await newObjects(offer, known, signal)
  await refuseSecrets(offer, objects, { secrets, base: pullRequest?.commit ?? base.commit, signal })
  await refuseWorkflows(offer, ticket, signal)
  await refuseOtherCommitters(offer, known, identity, signal)
  if (base.commit) await refuseMergedWork(offer, ticket, base.commit)
  const largeFiles = await receiveLargeFiles(offer, objects, { directory, mirror, secrets, signal })
  const { patch, truncated } = await diffOf(offer, base.commit, signal)
  await host.store.transact(({ db }) => saveDiff(db, ticket.id, { patch: host.secrets.mask(patch), truncated }))
  return { offer, identity, largeFiles, leftOut }
}

function pullRequestOutcome({ state, result, error }: Write): string {
  if (state === 'sent') return told('pull-request', { url: result?.url ?? result?.thread?.url ?? '' })
  return state === 'failed' ? told('pull-request-refused', { error: error ?? '' }) : told('pull-request-queued')
}

/** Answers in words for the worker. Any step may be cut short and the whole run again. */
export async function publish(call: Call, repository: RepositoryRef, text: PullRequestText): Promise<string> {
  const { host, assignmentId, signal } = call
  await using cleanup = new AsyncDisposableStack()
  cleanup.defer(() => rm(call.directory.folder.offer, { recursive: true, force: true }))
  const port = repositoryPort(host.sources, repository)
  const upstream = await unlessAborted(signal, lookUpstream(call, repository, text.base))
  const { leftOut, ...checked } = await checkedOffer(call, upstream)
  const { head } = checked.offer

  // What a stranger pushed to the fork after the request is in the checkout and the CI logs, unseen by whoever asked.
  const { pullRequest } = upstream
  if (pullRequest?.filled && !call.ticket.heads.includes(pullRequest.head))
    await host.engine.noteRead(assignmentId, repository.source, [pullRequest.filled])
  const clearance = await host.engine.clearToPush(assignmentId, head, branchAskedFor(upstream, repository))
  if (clearance.status !== 'clear') return paragraphs(told(`publish-${clearance.status}`), leftOut)
  const { ticket } = clearance
  const remote = await port.remote(ticket.headRepository ?? repository.name)
  const trackedAs = ticket.headRepository ? PULL_REQUEST_REF : `origin/${ticket.branch}`
  await pushOffer({ ...checked, ticket, remote, defaultCommit: upstream.defaultBranch.commit, trackedAs, signal })

  // The first branch of an empty repository has nothing to be merged into.
  const proposed =
    port.pullRequest && upstream.base.commit && (ticket.headRepository || upstream.base.name !== ticket.branch)
  const base = text.base ?? upstream.pullRequest?.base
  const write = await host.engine.pushed(assignmentId, head, proposed ? { ...text, base } : undefined)
  const outcome = write ? pullRequestOutcome(await outcomeOf(host, write, signal)) : told('no-pull-request')
  return paragraphs(`${told('pushed', { head: head.slice(0, 12), branch: ticket.branch })} ${outcome}`, leftOut)
}
