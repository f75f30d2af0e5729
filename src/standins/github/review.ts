import type { PullRequest } from './pull-request.ts'
import { renderInlineComment, renderReview } from './render-pulls.ts'
import { Text } from './text.ts'
import type { User } from './world.ts'

export type ReviewState = 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED'

export interface InlineDraft {
  path: string
  line: number
  body: string
  replyTo?: InlineComment
}

export interface ReviewDraft {
  state?: ReviewState
  body?: string
  comments?: InlineDraft[]
}

/** Nobody sees a review or its comments until it is submitted, and the comments keep the time of their drafting. */
export class Review extends Text {
  readonly pull: PullRequest
  readonly state: ReviewState
  readonly commit: string
  readonly comments: InlineComment[]
  submittedAt?: number

  constructor(pull: PullRequest, author: string, draft: ReviewDraft) {
    super(pull.world, author, draft.body ?? '')
    this.pull = pull
    this.state = draft.state ?? 'COMMENTED'
    this.commit = pull.head
    this.comments = (draft.comments ?? []).map((comment) => new InlineComment(this, comment))
  }

  get url(): string {
    return `${this.pull.url}#pullrequestreview-${this.id}`
  }

  submit(): this {
    this.pull.requireUnlocked()
    this.submittedAt = this.world.now()
    this.pull.reviews.push(this)
    this.pull.touch()
    for (const comment of this.comments) comment.announce('created', this.user)
    this.#announce('submitted', this.user)
    return this
  }

  /** GitHub does not promise that this shows in any list of the repository, so here it does not. */
  protected edited(editor: User, details: object): void {
    this.#announce('edited', editor, details)
  }

  #announce(action: string, sender: User, details: object = {}): void {
    const review = { ...renderReview(this), state: this.state.toLowerCase() }
    this.pull.announce(action, sender, { ...details, review }, 'pull_request_review')
  }
}

export class InlineComment extends Text {
  readonly review: Review
  readonly path: string
  readonly line: number
  /** The first comment of its review thread. */
  readonly root: InlineComment
  resolved = false

  constructor(review: Review, draft: InlineDraft) {
    super(review.world, review.author, draft.body)
    this.review = review
    this.path = draft.path
    this.line = draft.line
    this.root = draft.replyTo?.root ?? this
  }

  get url(): string {
    return `${this.review.pull.url}#discussion_r${this.id}`
  }

  get replies(): InlineComment[] {
    return this.review.pull.inlineComments.filter((comment) => comment.root === this && comment !== this)
  }

  /** GitHub wraps each reply in a review of its own, with no text. */
  reply(author: string, body: string): InlineComment {
    const review = new Review(this.review.pull, author, {})
    const reply = new InlineComment(review, { path: this.path, line: this.line, body, replyTo: this })
    review.comments.push(reply)
    review.submit()
    return reply
  }

  delete(): void {
    this.review.comments.splice(this.review.comments.indexOf(this), 1)
    this.announce('deleted', this.user)
  }

  announce(action: string, sender: User, details: object = {}): void {
    const comment = renderInlineComment(this)
    this.review.pull.announce(action, sender, { ...details, comment }, 'pull_request_review_comment')
  }

  protected edited(editor: User, details: object): void {
    this.announce('edited', editor, details)
  }
}
