import type { Api } from '../api/client.ts'
import { unlessGone } from '../api/errors.ts'
import * as shapes from '../api/shapes.ts'
import { type Conversation, homeOf, issuePath, pullPath, sameName } from '../names.ts'
import type { History } from './history.ts'

/** A conversation as GitHub has it now. */
export interface Snapshot {
  conversation: Conversation
  issue: shapes.Issue
  comments: shapes.Comment[]
  events: shapes.IssueEvent[]
  reviews: SubmittedReview[]
  /** Absent until it is needed, and then texts count as unedited. */
  history?: History
}

export interface SubmittedReview extends shapes.Review {
  submitted_at: number
  comments: shapes.InlineComment[]
}

const DAY = 86_400_000

/** Nothing for one that is deleted or transferred. GitHub redirects to that, as it does to a renamed repository. */
export async function fetchIssue(api: Api, conversation: Conversation): Promise<shapes.Issue | undefined> {
  const issue = await api.get(issuePath(conversation), shapes.issue).catch(unlessGone)
  if (!issue || sameName(homeOf(issue), conversation.repository)) return issue
  const { full_name } = await api.get(`/repos/${conversation.repository}`, shapes.repository)
  return sameName(homeOf(issue), full_name) ? issue : undefined
}

/** Has at least the comments changed from `since` on. Nothing for a conversation that is deleted or has moved. */
export async function fetchSnapshot(api: Api, conversation: Conversation, since = 0): Promise<Snapshot | undefined> {
  const path = issuePath(conversation)
  const issue = await fetchIssue(api, conversation)
  if (!issue) return undefined
  // An address that stays the same for a day keeps its ETag useful.
  const day = new Date((Math.ceil(since / DAY) - 1) * DAY).toISOString().replace('.000', '')
  const [comments, events, reviews] = await Promise.all([
    api.list(`${path}/comments?per_page=100${since ? `&since=${encodeURIComponent(day)}` : ''}`, shapes.comments),
    api.list(`${path}/events?per_page=100`, shapes.issueEvents),
    issue.pull_request ? fetchReviews(api, conversation) : [],
  ])
  return { conversation, issue, comments, events, reviews }
}

/** Reviews first, so that none is seen without its comments. */
async function fetchReviews(api: Api, conversation: Conversation): Promise<SubmittedReview[]> {
  const reviews = await api.list(`${pullPath(conversation)}/reviews?per_page=100`, shapes.reviews)
  if (reviews.length === 0) return []
  const comments = await api.list(`${pullPath(conversation)}/comments?per_page=100`, shapes.inlineComments)
  const byReview = Map.groupBy(comments, (comment) => comment.pull_request_review_id)
  return reviews.flatMap(({ submitted_at, ...review }) =>
    submitted_at ? [{ ...review, submitted_at, comments: byReview.get(review.id) ?? [] }] : [],
  )
}

/** A review's comment may carry the time of its drafting, when nobody could see it. */
export function publishedAt(comment: shapes.InlineComment, review: SubmittedReview): number {
  return Math.max(comment.created_at, review.submitted_at)
}

export function rootOf(comment: shapes.InlineComment): number {
  return comment.in_reply_to_id ?? comment.id
}
