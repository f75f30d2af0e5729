import { ApiError, type User, type World } from './world.ts'

const LONGEST_BODY = 65_536

export interface Revision {
  id: number
  editor: User
  body: string
  at: number
  deleted?: boolean
}

/** Anything that has an author, an edit history and reactions. */
export abstract class Text {
  readonly world: World
  readonly id: number
  readonly user: User
  readonly createdAt: number
  readonly revisions: Revision[] = []
  readonly reactions: { id: number; user: User; content: string }[] = []
  body = ''
  changedAt: number

  constructor(world: World, author: string, body: string) {
    this.world = world
    this.id = world.nextId()
    this.user = world.user(author)
    this.createdAt = this.changedAt = world.now()
    this.#revise(this.user, body)
  }

  get author(): string {
    return this.user.login
  }

  get nodeId(): string {
    return `N_${this.id}`
  }

  edit(editor: string, body: string): void {
    const from = this.body
    this.changedAt = this.world.after(this.changedAt)
    this.#revise(this.world.user(editor), body)
    this.edited(this.world.user(editor), { changes: { body: { from } } })
  }

  /** Answers whether the reaction is new. */
  react(login: string, content: string): boolean {
    const user = this.world.user(login)
    if (this.reactions.some((reaction) => reaction.user === user && reaction.content === content)) return false
    this.reactions.push({ id: this.world.nextId(), user, content })
    return true
  }

  protected abstract edited(editor: User, details: object): void

  #revise(editor: User, body: string): void {
    if (body.length > LONGEST_BODY) throw new ApiError(422, 'Body is too long (maximum is 65536 characters)')
    this.body = body
    this.revisions.push({ id: this.world.nextId(), editor, body, at: this.changedAt })
  }
}
