import { mayBeRepliedTo, mayDirect, withinReach } from '../domain/assessment.ts'
import type { Candidate } from '../domain/candidate.ts'
import type { Decision } from '../domain/decision.ts'
import { triggerIdOf } from '../domain/ids.ts'
import { isListed, type Policy } from '../domain/policy.ts'
import type { Actor, Reception, RepositoryRef, Trigger } from '../domain/trigger.ts'
import { clip } from './excerpt.ts'
import type { SeenTicket } from './seen-tickets.ts'
import { horizonOf, type Said, type Snapshot } from './snapshot.ts'

/** In characters. The Triggers of a batch share `batch`. */
const LONGEST = { batch: 24_000, candidate: 12_000, subject: 6000, context: 800, aside: 300, name: 150 }
const MOST_LISTED = { repositories: 100, handBacks: 3, pullRequests: 2 }

/** A short label is copied without a slip where a hash is not. */
export function labelOf(index: number): string {
  return `m${index + 1}`
}

export function repositoryName({ source, name }: RepositoryRef): string {
  return `${source}:${name}`
}

/** Line breaks that JSON leaves alone, and the opening of a chat template's own tokens, such as `<|im_start|>`. */
const UNSAFE = /[\u0085\u2028\u2029]|<(?=[|｜])/g

/**
 * A line of JSON for each record. Outside text only ever stands inside a string, so it cannot start a line, and so
 * cannot pass for a heading, a record or a field.
 */
export function jsonLines(records: object[]): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return records.map((record) => JSON.stringify(record).replace(UNSAFE, escape)).join('\n')
}

/** What changes least comes first, and the batch last, where a model attends most. */
export function present(snapshot: Snapshot): string {
  const { policy, candidates } = snapshot
  const said = (all: Said[], longest: number) => all.map((each) => saidRecord(each, policy, longest))
  const share = Math.min(LONGEST.candidate, Math.floor(LONGEST.batch / candidates.length))
  const sections: [heading: string, records: object[]][] = [
    ['Thread', [threadRecord(snapshot)]],
    ['Tickets', snapshot.tickets.map((seen) => ticketRecord(seen, snapshot))],
    ['Elsewhere in this chat', said(snapshot.chat, LONGEST.aside)],
    ['Correlated Threads', said(snapshot.correlated, LONGEST.aside)],
    ['Earlier Decisions', snapshot.decisions.map(decisionRecord)],
    ['Earlier on this Thread', said(snapshot.conversation, LONGEST.context)],
    ['Batch', candidates.map((candidate, index) => candidateRecord(candidate, labelOf(index), snapshot, share))],
  ]
  return sections
    .filter(([, records]) => records.length > 0)
    .map(([heading, records]) => `## ${heading}\n${jsonLines(records)}`)
    .join('\n\n')
}

const timeOf = (at: number) => new Date(at).toJSON()?.replace(/\.\d+/, '')
const some = <Item>(items: Item[]) => (items.length > 0 ? items : undefined)

function senderRecord(actor: Actor, policy: Policy, { source, place }: Reception & { source: string }): object {
  if (actor.type === 'none') return actor
  const name = clip(actor.name, LONGEST.name)
  return { type: actor.type, id: clip(actor.id, LONGEST.name), name, listed: isListed(policy, source, actor, place) }
}

const receptionOf = ({ source, reception }: Trigger) => ({ source, ...reception })

function threadRecord({ thread, candidates, policy, earlierThan, now }: Snapshot): object {
  const triggers = candidates.map(({ trigger }) => trigger)
  const { seq } = horizonOf(candidates)
  const newest = triggers.findLast((trigger) => trigger.subject && trigger.seq <= seq)
  const repositories = [...new Set(triggers.flatMap(({ repositories = [] }) => repositories.map(repositoryName)))]
  return {
    id: thread.id,
    title: thread.title === null ? undefined : clip(thread.title, LONGEST.name),
    chat: triggers.some(({ chat }) => chat),
    repositories: repositories.slice(0, MOST_LISTED.repositories),
    moreRepositories: Math.max(0, repositories.length - MOST_LISTED.repositories) || undefined,
    subject: newest?.subject && {
      author: newest.subject.author && senderRecord(newest.subject.author, policy, receptionOf(newest)),
      title: clip(newest.subject.title, LONGEST.name),
      text: clip(newest.subject.text, LONGEST.subject),
    },
    earlierCursor: earlierThan,
    now: timeOf(now),
  }
}

export function saidRecord(said: Said, policy: Policy, longest: number): object {
  const text = clip(said.text, longest)
  if (!('actor' in said)) return { thread: said.threadId, at: timeOf(said.at), sender: { type: 'agent' }, text }
  return {
    thread: said.threadIds[0],
    at: timeOf(said.at),
    kind: said.kind,
    sender: senderRecord(said.actor, policy, receptionOf(said)),
    addressed: said.addressed,
    strength: 'context',
    text,
  }
}

function candidateRecord(candidate: Candidate, label: string, snapshot: Snapshot, longest: number): object {
  const { trigger, admission, purpose, handBacks } = candidate
  const parentId = trigger.repliesTo && triggerIdOf(trigger.source, trigger.repliesTo)
  const parent = [...snapshot.conversation, ...snapshot.chat].find((said) => 'id' in said && said.id === parentId)
  return {
    trigger: label,
    at: timeOf(trigger.at),
    kind: trigger.kind,
    sender: senderRecord(trigger.actor, snapshot.policy, receptionOf(trigger)),
    addressed: trigger.addressed,
    strength: admission.strength,
    purpose,
    mayReply: mayBeRepliedTo(candidate),
    signal: trigger.signal,
    inReplyTo: parent && clip(parent.text, LONGEST.name),
    handedBack: some(
      handBacks
        .slice(-MOST_LISTED.handBacks)
        .map(({ ticketId, reason }) => ({ ticket: ticketId, reason: clip(reason, LONGEST.aside) })),
    ),
    text: clip(trigger.text, longest),
  }
}

export function ticketRecord({ ticket, relation, lastReport }: SeenTicket, { candidates, policy }: Snapshot): object {
  const ownsThread = relation === 'owns this Thread'
  const directs = (candidate: Candidate) =>
    mayDirect(candidate, ticket) && (ownsThread || withinReach(candidate.trigger, ticket))
  return {
    ticket: ticket.id,
    relation,
    state: ticket.state,
    stage: ticket.stage ?? undefined,
    needs: ticket.needs ?? undefined,
    outcome: ticket.outcome ?? undefined,
    mandate: ticket.mandateStatus,
    mayBeDirectedBy: candidates.flatMap((candidate, index) => (directs(candidate) ? labelOf(index) : [])),
    askedBy: senderRecord(ticket.mandate.sender, policy, ticket.mandate.received),
    askedAt: timeOf(ticket.createdAt),
    askedOn: ticket.threadId,
    repository: ticket.repository ? repositoryName(ticket.repository) : undefined,
    pullRequests: some(ticket.pullRequests.slice(-MOST_LISTED.pullRequests).map(({ url, state }) => ({ url, state }))),
    title: ticket.title,
    scope: clip(ticket.mandate.scope, ownsThread ? LONGEST.context : LONGEST.aside),
    lastReport: lastReport && {
      status: lastReport.status,
      summary: clip(lastReport.summary, LONGEST.aside),
      question: lastReport.question && clip(lastReport.question, LONGEST.aside),
    },
  }
}

function decisionRecord({ at, kind, ticketIds, reason }: Decision): object {
  return { at: timeOf(at), decision: kind, tickets: some(ticketIds), reason: clip(reason, LONGEST.aside) }
}
