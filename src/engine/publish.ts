import { type AssignmentId, threadIdOf, threadParts } from '../domain/ids.ts'
import { isListed } from '../domain/policy.ts'
import { Refusal } from '../domain/problem.ts'
import { askedFor, branchName, isOpen, publishHeld, type Ticket } from '../domain/ticket.ts'
import type { Actor } from '../domain/trigger.ts'
import type { Write } from '../domain/write.ts'
import { findThread, markPushed } from '../store/queries/threads.ts'
import { clearAttentions, raiseAttention } from './attention.ts'
import type { Command } from './command.ts'
import { addNote } from './notes.ts'
import { queueWrite } from './outbox.ts'
import { strangerWrote } from './turns.ts'

const HEADS_KEPT = 20

/** The branch of the open pull request that the Ticket started on, where its Source says that it may be pushed to. */
export interface PullRequestBranch {
  repository: string
  branch: string
}

export type Clearance =
  /** `ticket.branch`, in `ticket.headRepository` if that is set, is the only place to push to. */
  | { status: 'clear'; ticket: Ticket }
  /** A note tells the worker when it may publish. */
  | { status: 'held' | 'paused' }

/** Asked last thing before a push. The head is recorded first, as its CI may finish before the push has answered. */
export async function clearToPush(
  c: Command,
  id: AssignmentId,
  head: string,
  asked?: PullRequestBranch,
): Promise<Clearance> {
  const { ticket } = await c.running(id)
  if (publishHeld(ticket)) {
    await raiseAttention(
      c,
      ticket,
      'publish',
      'The worker has read text by someone who may not give instructions, so its push needs approval.',
    )
    return { status: 'held' }
  }
  if (c.paused) {
    await addNote(c, ticket, 'publish-released')
    return { status: 'paused' }
  }
  await chooseBranch(c, ticket, asked)
  ticket.heads = [...ticket.heads.filter((each) => each !== head), head].slice(-HEADS_KEPT)
  return { status: 'clear', ticket }
}

async function chooseBranch(c: Command, ticket: Ticket, asked?: PullRequestBranch): Promise<void> {
  if (ticket.pullRequests.some((each) => each.branch === ticket.branch && isOpen(each))) return
  // Only a request lets a Ticket onto someone's branch. New commits after a merge go to a fresh one.
  const target = ticket.mandate.strength === 'explicit' && ticket.pullRequests.length === 0 ? asked : undefined
  const branch = target?.branch ?? branchName(ticket)
  if (branch !== ticket.branch) ticket.heads = []
  ticket.branch = branch
  ticket.headRepository = target && target.repository !== ticket.repository?.name ? target.repository : null
  if (target) await markPushed(c.db, ticket.threadId)
}

export interface PullRequestText {
  title: string
  body: string
  draft: boolean
  base?: string
}

/** Records a push and, where the Source has pull requests, queues the write that opens or updates one. */
export async function pushed(
  c: Command,
  id: AssignmentId,
  head: string,
  text?: PullRequestText,
): Promise<Write | undefined> {
  const { ticket } = await c.running(id)
  const { repository, branch } = ticket
  if (!repository || !ticket.heads.includes(head)) throw new Refusal('conflict', `${head} was not cleared to be pushed`)
  await c.record(ticket, { type: 'published', branch, head })
  ticket.inReview = false
  // A pull request that merged while the push was on its way is not opened again.
  const known = ticket.pullRequests.find((each) => each.branch === branch)
  if (known && !isOpen(known))
    throw new Refusal('conflict', `The pull request was ${known.state} meanwhile. Publish again to open a new one.`)
  ticket.ending = null
  if (!text) return undefined

  await clearAttentions(c, ticket, ({ kind }) => kind === 'undelivered')
  if (!known) ticket.pullRequests.push({ branch, state: 'opening', at: 0 })
  const thread = await findThread(c.db, ticket.threadId)
  const origin = { ...threadParts(ticket.threadId), title: thread?.title ?? undefined, url: thread?.url ?? undefined }
  const headRepository = ticket.headRepository ?? undefined
  return queueWrite(c, {
    // The pull request may have no Thread yet. An outbox for each branch keeps a failing write from holding up others.
    channel: { threadId: threadIdOf(repository.source, `${repository.name}@${branch}`), address: null },
    ticketId: ticket.id,
    triggerId: null,
    content: { type: 'pull-request', repository: repository.name, branch, headRepository, head, ...text, origin },
  })
}

/**
 * Called before the worker sees what it reads, since a stranger's words hold `publish` by this path too.
 * Answers, for each text, whether its author is on the allowed list.
 */
export async function noteRead(
  c: Command,
  id: AssignmentId,
  source: string,
  texts: { actor: Actor; at: number; place?: string }[],
): Promise<boolean[]> {
  const { ticket } = await c.running(id)
  return texts.map(({ actor, at, place }) => {
    if (actor.type !== 'person') return false
    if (isListed(c.policy, source, actor, place)) return true
    const theRequest = at <= ticket.vouchedAt && askedFor({ source, actor }, ticket)
    if (!theRequest) strangerWrote(ticket, at)
    return false
  })
}
