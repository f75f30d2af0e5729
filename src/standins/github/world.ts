import { EventEmitter } from 'node:events'
import type { Conversation } from './conversation.ts'
import type { Repository } from './repository.ts'

export interface User {
  id: number
  login: string
  type: 'User' | 'Bot'
}

/** Something that GitHub would announce by webhook. `details` are the payload's own members. */
export interface Announcement {
  event: string
  action?: string
  repository: Repository
  sender: User
  conversation?: Conversation
  details?: object
}

/** A refusal that the API answers with this status and message. */
export class ApiError extends Error {
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new ApiError(404, 'Not Found')
  return value
}

/** What every part of the stand-in shares: its clock, ids, accounts and repositories. */
export class World extends EventEmitter<{ announced: [Announcement] }> {
  url = ''
  readonly folder: string
  readonly users: User[] = []
  readonly repositories: Repository[] = []
  #lastId = 1000
  #offset = 0
  #notBefore = 0

  constructor(folder: string) {
    super()
    this.folder = folder
  }

  get apiUrl(): string {
    return `${this.url}/api/v3`
  }

  nextId(): number {
    return ++this.#lastId
  }

  /** In whole seconds, as all of GitHub's times are. */
  now(): number {
    return Math.max(this.#notBefore, Math.floor((Date.now() + this.#offset) / 1000) * 1000)
  }

  /** A time in a later second than `at`: nobody edits a text in the second that wrote it. */
  after(at: number): number {
    this.#notBefore = Math.max(this.#notBefore, at + 1000)
    return this.now()
  }

  advance(ms: number): void {
    this.#offset += ms
  }

  findUser(login: string): User | undefined {
    return this.users.find((user) => user.login.toLowerCase() === login.toLowerCase())
  }

  /** The account of that login, registered on first use. */
  user(login: string): User {
    const known = this.findUser(login)
    if (known) return known
    const user: User = { id: this.nextId(), login, type: login.endsWith('[bot]') ? 'Bot' : 'User' }
    this.users.push(user)
    return user
  }

  findRepository(name: string): Repository | undefined {
    const fits = (candidate: string) => candidate.toLowerCase() === name.toLowerCase()
    return (
      this.repositories.find((repository) => fits(repository.name)) ??
      this.repositories.find(({ formerNames }) => formerNames.some(fits))
    )
  }
}
