import { z } from 'zod'
import { Fault } from '../../domain/problem.ts'
import type { Actor } from '../../domain/trigger.ts'
import type { SourceHost } from '../contract.ts'
import type { Api } from './api/client.ts'
import { type User, user } from './api/shapes.ts'
import { markerOf } from './markdown/outgoing.ts'
import { sameName } from './names.ts'
import type { Options } from './options.ts'

/** The account that the agent acts as, and what follows from whose it is. */
export interface Agent extends User {
  /** The account is on the allowed list, so a person writes with it too. */
  personal: boolean
  /** What addresses the agent in a text. */
  handle: string | undefined
  /** A marker alone proves nothing, as anyone can type one. */
  wrote(author: User | null, body: string): boolean
}

export function actorOf(author: User | null): Actor {
  // A deleted account's words are still a person's, and no list holds this id.
  if (!author) return { type: 'person', id: 'ghost', name: 'ghost' }
  return { type: author.type === 'Bot' ? 'bot' : 'person', id: String(author.id), name: author.login }
}

/** Why nobody could address the agent, if that is so. */
export function outOfEarshot({ handle, login }: Agent, { label }: Options): Fault | undefined {
  if (handle || label) return undefined
  return new Fault(
    `${login} is on the allowed list, so mentioning it addresses a person and not the agent`,
    'Set `handle` (such as "/agent") or `label`, or give the agent an account of its own',
  )
}

export function fetchUser(api: Api, login: string): Promise<User> {
  return api.get(`/users/${encodeURIComponent(login)}`, user)
}

export async function fetchSelf(options: Options, api: Api): Promise<User> {
  if (!options.app) return api.get('/user', user)
  const { slug } = await api.get('/app', z.object({ slug: z.string() }))
  return fetchUser(api, `${slug}[bot]`)
}

export class Account {
  readonly #options: Options
  readonly #api: Api
  readonly #host: SourceHost
  #self?: User

  constructor(options: Options, api: Api, host: SourceHost) {
    this.#options = options
    this.#api = api
    this.#host = host
  }

  async self(): Promise<User> {
    return (this.#self ??= await fetchSelf(this.#options, this.#api))
  }

  /** Asked for anew each time, as the allowed list may change. */
  async agent(): Promise<Agent> {
    const self = await this.self()
    const personal = await this.#host.listed(String(self.id))
    const mention = `@${self.login.replace(/\[bot\]$/, '')}`
    const handle = this.#options.handle ?? mention
    return {
      ...self,
      personal,
      handle: personal && sameName(handle, mention) ? undefined : handle,
      wrote: (author, body) => author?.id === self.id && (!personal || markerOf(body) !== undefined),
    }
  }
}
