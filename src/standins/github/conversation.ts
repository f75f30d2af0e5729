import { renderComment, renderUser } from './render.ts'
import type { Repository } from './repository.ts'
import { Text } from './text.ts'
import { ApiError, type User } from './world.ts'

export interface IssueEvent {
  id: number
  event: string
  actor: User
  at: number
  details: object
}

export class Comment extends Text {
  readonly conversation: Conversation

  constructor(conversation: Conversation, author: string, body: string) {
    super(conversation.world, author, body)
    this.conversation = conversation
  }

  get url(): string {
    return `${this.conversation.url}#issuecomment-${this.id}`
  }

  delete(): void {
    this.conversation.comments = this.conversation.comments.filter((comment) => comment !== this)
    this.conversation.announce('deleted', this.user, { comment: renderComment(this) }, 'issue_comment')
  }

  /** Leaves the conversation's update time alone, the harder of the two things that GitHub may do. */
  protected edited(editor: User, details: object): void {
    this.conversation.announce('edited', editor, { ...details, comment: renderComment(this) }, 'issue_comment')
  }
}

/** An issue, and all that a pull request shares with one. Each action names the login that takes it. */
export class Conversation extends Text {
  readonly repository: Repository
  readonly number: number
  readonly kind: 'issues' | 'pull_request' = 'issues'
  readonly events: IssueEvent[] = []
  comments: Comment[] = []
  assignees: User[] = []
  labels: string[] = []
  title: string
  state: 'open' | 'closed' = 'open'
  closedAt?: number
  mergedAt?: number
  updatedAt: number
  locked = false
  deleted = false
  movedTo?: Conversation

  constructor(repository: Repository, author: string, title: string, body: string) {
    super(repository.world, author, body)
    this.repository = repository
    this.number = repository.conversations.length + 1
    this.title = title
    this.updatedAt = this.createdAt
  }

  /** The Thread's key. */
  get key(): string {
    return `${this.repository.name.toLowerCase()}#${this.number}`
  }

  get url(): string {
    return `${this.repository.url}/${this.kind === 'issues' ? 'issues' : 'pull'}/${this.number}`
  }

  commentsBy(login: string): Comment[] {
    return this.comments.filter((comment) => comment.author === login)
  }

  comment(author: string, body: string): Comment {
    this.requireUnlocked()
    const comment = new Comment(this, author, body)
    this.comments.push(comment)
    this.touch()
    this.announce('created', comment.user, { comment: renderComment(comment) }, 'issue_comment')
    return comment
  }

  rename(by: string, title: string): void {
    const from = this.title
    this.title = title
    this.record('renamed', by, { rename: { from, to: title } })
    this.announce('edited', this.world.user(by), { changes: { title: { from } } })
  }

  assign(by: string, login: string): void {
    this.assignees.push(this.world.user(login))
    this.#assignment('assigned', by, login)
  }

  unassign(by: string, login: string): void {
    this.assignees = this.assignees.filter((user) => user !== this.world.user(login))
    this.#assignment('unassigned', by, login)
  }

  label(by: string, name: string): void {
    if (this.labels.includes(name)) return
    this.labels.push(name)
    this.repository.labels.add(name)
    this.#labelling('labeled', by, name)
  }

  unlabel(by: string, name: string): void {
    this.labels = this.labels.filter((label) => label !== name)
    this.#labelling('unlabeled', by, name)
  }

  close(by: string): void {
    this.state = 'closed'
    this.closedAt = this.world.now()
    this.record('closed', by)
    this.announce('closed', this.world.user(by))
  }

  reopen(by: string): void {
    this.state = 'open'
    this.closedAt = undefined
    this.record('reopened', by)
    this.announce('reopened', this.world.user(by))
  }

  /** Refuses further comments, from anyone. */
  lock(): void {
    this.locked = true
  }

  delete(): void {
    this.deleted = true
    this.announce('deleted', this.repository.owner)
  }

  /** Takes the title and description along. */
  transfer(to: Repository): Conversation {
    this.deleted = true
    return (this.movedTo = to.openIssue(this.author, this))
  }

  requireUnlocked(): void {
    if (this.locked) throw new ApiError(403, 'Unable to create comment because issue is locked.')
  }

  touch(): void {
    this.updatedAt = this.world.now()
  }

  announce(action: string, sender: User, details: object = {}, event: string = this.kind): void {
    this.world.emit('announced', { event, action, sender, details, repository: this.repository, conversation: this })
  }

  protected record(event: string, actor: string, details: object = {}): void {
    this.events.push({ id: this.world.nextId(), event, actor: this.world.user(actor), at: this.world.now(), details })
    this.touch()
  }

  protected edited(editor: User, details: object): void {
    this.touch()
    this.announce('edited', editor, details)
  }

  /** GitHub has been seen to name the assignee as this event's actor. */
  #assignment(action: string, by: string, login: string): void {
    const [assigner, assignee] = [by, login].map((name) => renderUser(this.world, this.world.user(name)))
    this.record(action, login, { assigner, assignee })
    this.announce(action, this.world.user(by), { assignee })
  }

  #labelling(action: string, by: string, name: string): void {
    const label = { name, color: 'ededed' }
    this.record(action, by, { label })
    this.announce(action, this.world.user(by), { label })
  }
}
