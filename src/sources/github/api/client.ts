import { request } from '@octokit/request'
import { RequestError } from '@octokit/request-error'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { messageOf } from '../../../domain/problem.ts'
import type { SourceHost } from '../../contract.ts'
import { ownerOf } from '../names.ts'
import type { Options } from '../options.ts'
import { Budget, type Headers } from './budget.ts'
import { Denial, understand } from './errors.ts'
import { Installations } from './installations.ts'
import { isLasting } from './lasting.ts'

export type ApiHost = Pick<SourceHost, 'secret' | 'conceal'>

interface Call {
  method: 'GET' | 'POST' | 'PATCH'
  url: string
  /** Whose installation to ask as. By default the owner in the path, or the first configured. */
  owner?: string
  data?: object
  headers?: Headers
  writing?: boolean
  stream?: boolean
  /** Keeps the request from going out, and never cuts one short. */
  signal?: AbortSignal
}

interface Answer {
  status: number
  headers: Headers
  data: unknown
}

interface Remembered {
  etag: string
  schema?: z.ZodType
  data: unknown
  next?: string
}

type LastingAnswer = Omit<Remembered, 'schema'> & { url: string }

/** Begins the key of a lasting answer, which has no schema to be told by after a restart. */
const LASTING = 'lasting:'
const PATIENCE_MS = 30_000
const CACHE_CHARACTERS = 8_000_000
const ENTRY_OVERHEAD = 200
/** Less than this is the rounding of the `Date` header and the time on the wire. */
const LEAST_SKEW_MS = 5000
const RATE_LIMIT = /rate limit|abuse detection|too quickly/i

const graphqlErrors = z.object({ errors: z.array(z.object({ message: z.string() })) })

/** GitHub's API under one budget. Every read is conditional, so asking again for what is unchanged is free. */
export class Api {
  readonly budget: Budget
  readonly graphqlUrl: string
  readonly #options: Options
  readonly #host: ApiHost
  readonly #installations?: Installations
  readonly #cache = new LRUCache<string, Remembered>({
    maxSize: CACHE_CHARACTERS,
    // One huge conversation must not push out the small answers that make polling free.
    maxEntrySize: CACHE_CHARACTERS / 16,
    sizeCalculation: ({ data }, key) => key.length + JSON.stringify(data).length + ENTRY_OVERHEAD,
  })
  #skew = 0

  constructor(options: Options, host: ApiHost) {
    this.#options = options
    this.#host = host
    this.graphqlUrl = `${options.apiUrl.replace(/\/api\/v3$/, '/api')}/graphql`
    this.budget = new Budget(options.polling.requestsPerMinute)
    this.#installations = options.app && new Installations(options.app, this, host)
  }

  /** By GitHub's clock, which is the one that its times are from. */
  now(): number {
    return Date.now() + this.#skew
  }

  async token(owner: string): Promise<string> {
    return this.#installations?.token(owner) ?? this.#host.secret(this.#options.tokenEnv ?? 'GITHUB_TOKEN')
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return (await this.#page(path, schema, this.#ownerIn(path))).data
  }

  /** Every page, or those up to the one whose last item is `enough`. */
  async list<T>(
    path: string,
    schema: z.ZodType<T[]>,
    { owner = this.#ownerIn(path), enough }: { owner?: string; enough?: (item: T) => boolean } = {},
  ): Promise<T[]> {
    const items: T[] = []
    const size = Number(/per_page=(\d+)/.exec(path)?.[1])
    for (let url: string | undefined = path; url;) {
      const page: { data: T[]; next?: string } = await this.#page(url, schema, owner)
      items.push(...page.data)
      const last = page.data.at(-1)
      if (last === undefined || enough?.(last)) break
      // A full last page keeps its ETag when another page appears behind it.
      if (!page.next && page.data.length === size) items.push(...(await this.#behind(url, schema, owner)))
      url = page.next
    }
    return items
  }

  /** For what has no ETag: keeps the answer under a key for as long as `version` is the same. */
  async remember<T>(key: string, version: string, ask: () => Promise<T>): Promise<T> {
    const held = this.#cache.get(key)
    if (held?.etag === version) return held.data as T
    const data = await ask()
    this.#cache.set(key, { etag: version, data })
    return data
  }

  lastingAnswers(): LastingAnswer[] {
    return [...this.#cache].flatMap(([key, { etag, data, next }]) =>
      key.startsWith(LASTING) ? { url: key.slice(LASTING.length), etag, data, next } : [],
    )
  }

  restore(answers: LastingAnswer[]): void {
    for (const { url, ...answer } of answers) this.#cache.set(LASTING + url, answer)
  }

  /** One request. An App's token that GitHub no longer takes is renewed once. */
  async exchange(call: Call, renewed = false): Promise<Answer> {
    const owner = call.owner ?? this.#ownerIn(call.url)
    const app = /\/app(\/installations\b.*)?$/.test(call.url) && !call.url.includes('/repos/')
    const token = app && this.#installations ? await this.#installations.jwt() : await this.token(owner)
    const quota = this.#quota(call.url, app ? '' : owner)
    await this.budget.spend(quota, call.writing ?? false)
    call.signal?.throwIfAborted()
    const answer = await this.#fetch(call, token)

    const skew = Date.parse(String(answer.headers.date)) - Date.now()
    if (!Number.isNaN(skew)) this.#skew = Math.abs(skew) < LEAST_SKEW_MS ? 0 : skew
    if (isLimited(answer)) throw this.budget.limited(quota, answer.headers, this.now())
    if (answer.status < 400) {
      this.budget.answered(quota, answer.headers, this.now())
      return answer
    }
    if (answer.status === 401 && this.#installations && !renewed) {
      this.#installations.discard(owner, token)
      return this.exchange(call, true)
    }
    const line = `${call.method} ${call.url.replace(/\?.*/, '')}`
    throw answer.status < 500
      ? new Denial(answer.status, line, String(answer.data))
      : new Error(`GitHub answered ${answer.status} to ${line}`)
  }

  /** An error's `data` is its message. */
  async #fetch({ method, url, data, headers, stream }: Call, token: string): Promise<Answer> {
    try {
      return await request({
        baseUrl: this.#options.apiUrl,
        method,
        url,
        data,
        headers: { ...headers, authorization: `Bearer ${token}`, 'user-agent': 'dsh-superagent' },
        request: { signal: AbortSignal.timeout(PATIENCE_MS), parseSuccessResponseBody: !stream },
      })
    } catch (cause) {
      if (cause instanceof RequestError && cause.response)
        return { ...cause.response, data: cause.message.slice(0, 500) }
      throw new Error(`${this.#options.apiUrl} cannot be reached: ${messageOf(cause)}`, { cause })
    }
  }

  async #page<T>(url: string, schema: z.ZodType<T>, owner: string): Promise<{ data: T; next?: string }> {
    const lasts = isLasting(schema)
    const key = `${this.#installations ? `${owner} ` : ''}${lasts ? LASTING : ''}${url}`
    const found = this.#cache.get(key)
    const held = lasts || found?.schema === schema ? found : undefined
    const answer = await this.exchange({ method: 'GET', url, owner, headers: held && { 'if-none-match': held.etag } })
    if (held && answer.status === 304) return { data: held.data as T, next: held.next }

    const link = /<([^>]+)>; *rel="next"/.exec(String(answer.headers.link))?.[1]
    // The token goes only to the configured host, whatever a link says.
    const next = link?.replace(/^https?:\/\/[^/]+/, new URL(this.#options.apiUrl).origin)
    const page = { data: understand(answer.data, schema, url), next }
    if (answer.headers.etag) this.#cache.set(key, { ...page, schema, etag: String(answer.headers.etag) })
    return page
  }

  /** The pages after a numbered one. */
  async #behind<T>(url: string, schema: z.ZodType<T[]>, owner: string): Promise<T[]> {
    const page = Number(/[?&]page=(\d+)/.exec(url)?.[1] ?? 1)
    if (/[?&]after=/.test(url)) return []
    return this.list(`${url.replace(/&page=\d+/, '')}&page=${page + 1}`, schema, { owner })
  }

  #ownerIn(path: string): string {
    return ownerOf(/^\/repos\/(.+)/.exec(path)?.[1] ?? this.#options.repositories[0] ?? '')
  }

  #quota(url: string, owner: string): string {
    const resource = /^\/search|\/graphql$/.exec(url)?.[0] ?? 'core'
    return `${this.#installations ? owner : ''} ${resource}`
  }
}

/** GraphQL reports its limit in an answer of 200. */
function isLimited({ status, headers, data }: Answer): boolean {
  if (status < 400)
    return graphqlErrors.safeParse(data).data?.errors.some(({ message }) => RATE_LIMIT.test(message)) ?? false
  return status === 429 || headers['retry-after'] !== undefined || RATE_LIMIT.test(String(data))
}
