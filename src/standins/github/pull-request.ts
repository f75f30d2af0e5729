import { Conversation } from './conversation.ts'
import { renderUser } from './render.ts'
import type { CheckDraft, Repository } from './repository.ts'
import { type InlineComment, Review, type ReviewDraft } from './review.ts'
import { ApiError, type User } from './world.ts'

export interface PullRequestDraft {
  title: string
  body?: string
  branch: string
  base?: string
  draft?: boolean
  /** The fork that holds `branch`. */
  from?: Repository
  maintainerCanModify?: boolean
}

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi

export class PullRequest extends Conversation {
  override readonly kind = 'pull_request'
  /** GitHub gives a pull request another id than its issue. */
  readonly pullId: number
  readonly from: Repository
  readonly branch: string
  readonly maintainerCanModify: boolean
  readonly reviews: Review[] = []
  base: string
  draft: boolean
  head = ''
  #merge?: { of: string; tree: string | undefined }

  constructor(repository: Repository, author: string, draft: PullRequestDraft) {
    super(repository, author, draft.title, draft.body ?? '')
    this.pullId = this.world.nextId()
    this.from = draft.from ?? repository
    this.branch = draft.branch
    this.base = draft.base ?? repository.defaultBranch
    this.draft = draft.draft ?? false
    this.maintainerCanModify = this.from !== repository && (draft.maintainerCanModify ?? true)
    if (!this.from.head(this.branch) || !repository.head(this.base)) {
      throw new ApiError(422, 'Validation Failed: head or base is invalid')
    }
    this.#fetchHead()
    if (this.head === repository.head(this.base)) {
      throw new ApiError(422, `Validation Failed: No commits between ${this.base} and ${this.branch}`)
    }
  }

  get merged(): boolean {
    return this.mergedAt !== undefined
  }

  get inlineComments(): InlineComment[] {
    return this.reviews.flatMap((review) => review.comments)
  }

  get mergeable(): boolean {
    return this.#mergedTree() !== undefined
  }

  diff(): string {
    return this.repository.git.run(['diff', `${this.base}...${this.head}`])
  }

  review(author: string, draft: ReviewDraft): Review {
    return this.draftReview(author, draft).submit()
  }

  draftReview(author: string, draft: ReviewDraft): Review {
    return new Review(this, author, draft)
  }

  requestReview(by: string, login: string): void {
    const [requester, reviewer] = [by, login].map((name) => renderUser(this.world, this.world.user(name)))
    this.record('review_requested', by, { review_requester: requester, requested_reviewer: reviewer })
    this.announce('review_requested', this.world.user(by), { requested_reviewer: reviewer })
  }

  /** Reports CI results on the current head. */
  ci(...checks: CheckDraft[]): void {
    this.repository.ci(this.head, ...checks)
  }

  merge(by: string): void {
    const { repository } = this
    const tree = this.#mergedTree()
    if (!tree || this.state !== 'open') throw new ApiError(405, 'Pull Request is not mergeable')
    const message = `Merge pull request #${this.number} from ${this.branch}`
    const commit = repository.git.run(['commit-tree', tree, '-p', this.base, '-p', this.head, '-m', message]).trim()
    repository.git.run(['update-ref', `refs/heads/${this.base}`, commit])
    this.mergedAt = this.world.now()
    this.record('merged', by)
    this.close(by)
    repository.branchesChanged(this.world.user(by))
    for (const [, number] of this.body.matchAll(CLOSING)) {
      const issue = repository.conversations[Number(number) - 1]
      if (issue?.state === 'open') issue.close(by)
    }
  }

  followBranch(pusher: User): void {
    const head = this.from.head(this.branch)
    if (this.state !== 'open' || !head || head === this.head) return
    this.#fetchHead()
    this.touch()
    this.announce('synchronize', pusher)
  }

  #fetchHead(): void {
    this.head = this.from.head(this.branch) ?? this.head
    const ref = `refs/pull/${this.number}/head`
    if (this.from === this.repository) this.repository.git.run(['update-ref', ref, this.head])
    else this.repository.git.run(['fetch', '--quiet', this.from.git.folder, `+refs/heads/${this.branch}:${ref}`])
  }

  #mergedTree(): string | undefined {
    const of = `${this.repository.head(this.base)} ${this.head}`
    if (this.#merge?.of !== of) this.#merge = { of, tree: this.repository.git.mergedTree(this.base, this.head) }
    return this.#merge.tree
  }
}
