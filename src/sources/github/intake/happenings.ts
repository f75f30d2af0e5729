import type { Signal, TriggerContent } from '../../../domain/trigger.ts'
import type { Agent } from '../account.ts'
import type { InlineComment, IssueEvent, Text, User } from '../api/shapes.ts'
import { mentions } from '../markdown/mentions.ts'
import { markerOf } from '../markdown/outgoing.ts'
import { quoted } from '../markdown/tree.ts'
import { eventIds, sameName } from '../names.ts'
import type { Scope } from '../options.ts'
import type { Address } from '../writes/address.ts'
import { editTime, revisionsOf } from './history.ts'
import { publishedAt, rootOf, type Snapshot, type SubmittedReview } from './snapshot.ts'

/** Something that someone other than the agent did in a conversation. */
export interface Happening {
  id: string
  kind: TriggerContent['kind']
  at: number
  user: User | null
  url: string
  scope: Scope
  addressed: boolean
  /** Our own words, which go before `markdown`. */
  lead?: string
  /** The person's words, hidden parts and all. */
  markdown?: string
  /** The title that the person gave with them. */
  title?: string
  address: Address
  /** The first comment of its review thread. */
  root?: number
  repliesTo?: string
  signal?: Signal
  /** It was edited, and what its author wrote is not to be had. */
  unreadable?: boolean
}

export interface Listener {
  agent: Agent
  label?: string
  /** Earlier things are not wanted. */
  since: number
  /** No list shows that a review's summary was edited, so the read position does not cover that. */
  summariesSince?: number
}

const VERDICTS: Record<string, string> = {
  APPROVED: 'Approved the pull request.',
  CHANGES_REQUESTED: 'Requested changes to the pull request.',
}

/** In the order of time. The same snapshot gives the same ids, however it was come by. */
export function happeningsOf(snapshot: Snapshot, listener: Listener): Happening[] {
  const comments = snapshot.comments.flatMap((comment) =>
    ofText(comment, snapshot, listener, {
      id: eventIds.comment(comment.id),
      at: comment.created_at,
      scope: 'comments',
      address: { comment: comment.id },
    }),
  )
  return [
    ...ofOpening(snapshot, listener),
    ...comments,
    ...snapshot.reviews.flatMap((review) => ofReview(review, snapshot, listener)),
    ...snapshot.events.flatMap((event) => ofEvent(event, snapshot, listener) ?? []),
  ]
    .filter(({ at, kind, address }) => at >= listener.since || (kind === 'edit' && address.review))
    .sort((a, b) => a.at - b.at)
}

export function titleAt({ issue, events }: Snapshot, at: number): string {
  return events.find((event) => event.rename && editTime(event.created_at) > at)?.rename?.from ?? issue.title
}

function scopeOf({ issue }: Snapshot): Scope {
  return issue.pull_request ? 'pulls' : 'issues'
}

export function nounOf({ issue }: Snapshot): string {
  return issue.pull_request ? 'pull request' : 'issue'
}

export function positionOf({ path, line, original_line }: InlineComment): string {
  const number = line ?? original_line
  return quoted(number ? `${path}:${number}` : path)
}

type Origin = Pick<Happening, 'id' | 'at' | 'scope' | 'address' | 'root' | 'repliesTo' | 'lead'>

/** The message as its author published it, and each edit as its editor's. */
function ofText(text: Text, { history }: Snapshot, { agent, since }: Listener, origin: Origin): Happening[] {
  return revisionsOf(text, origin.at, history).flatMap(({ editId, user, at, body }, index, all): Happening[] => {
    if (at < since || agent.wrote(user, body ?? '')) return []
    const common = { ...origin, url: text.html_url, user, at, markdown: body }
    if (body === undefined) return editId ? [] : [{ ...common, kind: 'event', addressed: false, unreadable: true }]
    if (!editId) {
      const addressed = mentions(body, agent.handle)
      // Another agent's comment is context, as an edit is, or two of them would answer each other for ever.
      const context = !addressed && origin.scope === 'comments' && markerOf(body) !== undefined
      return [{ ...common, kind: context ? 'edit' : 'message', addressed }]
    }
    const before = all[index - 1]?.body
    const addressed = before !== undefined && mentions(body, agent.handle) && !mentions(before, agent.handle)
    return [{ ...common, id: `edit:${editId}`, kind: 'edit', addressed }]
  })
}

function ofOpening(snapshot: Snapshot, listener: Listener): Happening[] {
  const { issue, conversation } = snapshot
  const origin = { id: eventIds.opened(conversation), at: issue.created_at, scope: scopeOf(snapshot), address: {} }
  return ofText(issue, snapshot, listener, origin).map((happening) => {
    if (happening.unreadable) return happening
    if (happening.kind === 'edit') return { ...happening, lead: `The ${nounOf(snapshot)}'s description now reads:` }
    const title = titleAt(snapshot, issue.created_at)
    return { ...happening, title, addressed: happening.addressed || mentions(title, listener.agent.handle) }
  })
}

/** A review is one matter: if any part of it addresses the agent, all of it does. */
function ofReview(review: SubmittedReview, snapshot: Snapshot, listener: Listener): Happening[] {
  const since = Math.min(listener.since, listener.summariesSince ?? Infinity)
  const summary = ofText(
    review,
    snapshot,
    { ...listener, since },
    {
      id: eventIds.review(review.id),
      at: review.submitted_at,
      scope: 'comments',
      address: { review: review.node_id },
      lead: VERDICTS[review.state],
    },
  ).flatMap((happening): Happening[] => {
    if (happening.markdown?.trim() || happening.unreadable) return [happening]
    return happening.lead ? [{ ...happening, kind: 'event', markdown: undefined }] : []
  })
  const comments = review.comments.flatMap((comment) =>
    ofText(comment, snapshot, listener, {
      id: eventIds.inline(comment.id),
      at: publishedAt(comment, review),
      scope: 'comments',
      address: { inline: comment.id },
      root: rootOf(comment),
      ...(comment.in_reply_to_id
        ? { repliesTo: eventIds.inline(comment.in_reply_to_id) }
        : { lead: `On ${positionOf(comment)}:` }),
    }),
  )
  const parts = [...summary, ...comments]
  const addressed = parts.some((part) => part.kind === 'message' && part.addressed)
  return parts.map((part) => (part.kind === 'message' ? { ...part, addressed } : part))
}

function ofEvent(event: IssueEvent, snapshot: Snapshot, listener: Listener): Happening | undefined {
  const user = event.assigner ?? event.review_requester ?? event.actor ?? null
  const meaning = event.created_at + 999 >= listener.since && meaningOf(event, snapshot, listener)
  // The agent never closes, merges or reopens, so those count even when its account did them.
  if (!meaning || (listener.agent.wrote(user, '') && (meaning.addressed || meaning.kind === 'edit'))) return undefined
  return {
    id: eventIds.event(event.id),
    kind: 'event',
    at: event.created_at,
    user,
    url: `${snapshot.issue.html_url}#event-${event.id}`,
    scope: scopeOf(snapshot),
    addressed: false,
    address: {},
    ...meaning,
  }
}

function meaningOf(event: IssueEvent, snapshot: Snapshot, { agent, label }: Listener): Partial<Happening> | false {
  const noun = nounOf(snapshot)
  const isAgent = (user: User | null | undefined) => user?.id === agent.id && !agent.personal
  const ours = sameName(label, event.label?.name)
  const request = (lead: string) => ({ lead, addressed: true })
  const stop = (lead: string) => ({ ...request(lead), signal: { type: 'stop' as const } })
  const state = (state: 'open' | 'merged' | 'closed', lead: string) => ({
    lead,
    signal: snapshot.issue.pull_request ? { type: 'pull-request' as const, state } : undefined,
  })
  switch (event.event) {
    case 'assigned':
      return isAgent(event.assignee) && request(`Assigned this ${noun} to the agent.`)
    case 'unassigned':
      return isAgent(event.assignee) && stop(`Took the agent off this ${noun}.`)
    case 'review_requested':
      return isAgent(event.requested_reviewer) && request('Asked the agent to review this pull request.')
    case 'labeled':
      return ours && request(`Handed this ${noun} to the agent with the label ${quoted(label ?? '')}.`)
    case 'unlabeled':
      return ours && stop(`Removed the label ${quoted(label ?? '')} from this ${noun}.`)
    case 'merged':
      return state('merged', 'Merged the pull request.')
    case 'closed':
      return !closedByMerge(event, snapshot) && state('closed', `Closed the ${noun}.`)
    case 'reopened':
      return state('open', `Reopened the ${noun}.`)
    case 'renamed': {
      const { from = '', to = '' } = event.rename ?? {}
      const addressed = mentions(to, agent.handle) && !mentions(from, agent.handle)
      const lead = `The ${noun}'s title now reads:`
      return { kind: 'edit', at: editTime(event.created_at), lead, markdown: to, addressed }
    }
    default:
      return false
  }
}

/** GitHub records a merge as `merged` and `closed`. */
function closedByMerge(closed: IssueEvent, { issue, events }: Snapshot): boolean {
  const merged = Boolean(issue.pull_request?.merged_at) || events.some(({ event }) => event === 'merged')
  return merged && !events.some(({ event, id }) => event === 'reopened' && id > closed.id)
}
