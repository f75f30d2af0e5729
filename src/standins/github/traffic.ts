import { hash } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import type { World } from './world.ts'

export interface Exchange {
  method: string
  /** With its query, and without `/api/v3`. */
  path: string
  request: string
  status: number
  response: string
}

export interface ApiFault {
  /** Tested against `METHOD /path`. By default every request. */
  match?: RegExp
  /** By default once. */
  times?: number
  delayMs?: number
  /** Answers with this status. */
  status?: number
  message?: string
  /** The request takes effect all the same, and only its answer is lost. */
  afterTaking?: boolean
  /** Answers as the secondary rate limit does. */
  retryAfterSeconds?: number
}

const HOUR = 3_600_000

/** All that surrounds a route's answer: faults, conditional requests, the hourly quota and the counts. */
export class Traffic extends EventEmitter<{ exchange: [Exchange] }> {
  /** `charged` is what counted against the primary quota. */
  readonly counts = { requests: 0, notModified: 0, charged: 0, graphql: 0, limited: 0 }
  readonly quota = { limit: 5000, used: 0, resetAt: 0 }
  latencyMs = 0
  readonly #world: World
  #faults: (ApiFault & { times: number })[] = []

  constructor(world: World) {
    super()
    this.#world = world
  }

  fail(fault: ApiFault): void {
    this.#faults.push({ times: 1, ...fault })
  }

  heal(): void {
    this.#faults = []
  }

  /** Uses up the primary quota until it resets. */
  exhaust(seconds: number): void {
    this.quota.used = this.quota.limit
    this.quota.resetAt = this.#world.now() + seconds * 1000
  }

  async serve(request: Request, route: (request: Request) => Response | Promise<Response>): Promise<Response> {
    const { pathname, search } = new URL(request.url)
    const path = pathname.replace(/^\/api(\/v3)?/, '') + search
    const sent = await request.clone().text()
    const fault = this.#takeFault(`${request.method} ${path}`)
    this.counts.requests++
    const delay = this.latencyMs + (fault?.delayMs ?? 0)
    if (delay) await setTimeout(delay, undefined, { ref: false })

    if (this.#world.now() >= this.quota.resetAt)
      Object.assign(this.quota, { used: 0, resetAt: this.#world.now() + HOUR })
    if (fault?.afterTaking) await route(request)
    const answer = this.#refusal(fault) ?? (await route(request))
    const body = await answer.text()
    const headers = new Headers(answer.headers)
    let { status } = answer
    if (request.method === 'GET' && status === 200) {
      // GitHub's ETags hold for one token only.
      const etag = `W/"${hash('sha1', `${request.headers.get('authorization')}${body}`)}"`
      headers.set('etag', etag)
      if (request.headers.get('if-none-match') === etag) status = 304
    }
    this.#count(path, status)
    this.#stamp(headers, path)
    this.emit('exchange', { method: request.method, path, request: sent, status, response: body })
    return new Response(status === 304 ? null : body, { status, headers })
  }

  #takeFault(line: string): ApiFault | undefined {
    const fault = this.#faults.find(({ match, times }) => times > 0 && (!match || match.test(line)))
    if (fault) fault.times--
    return fault
  }

  #refusal(fault: ApiFault | undefined): Response | undefined {
    if (fault?.retryAfterSeconds !== undefined) {
      this.counts.limited++
      const headers = { 'retry-after': String(fault.retryAfterSeconds) }
      return Response.json({ message: 'You have exceeded a secondary rate limit.' }, { status: 403, headers })
    }
    if (fault?.status || fault?.afterTaking) {
      return Response.json({ message: fault.message ?? 'Server Error' }, { status: fault.status ?? 502 })
    }
    if (this.quota.used < this.quota.limit) return undefined
    this.counts.limited++
    return Response.json({ message: 'API rate limit exceeded' }, { status: 403 })
  }

  #count(path: string, status: number): void {
    if (path === '/graphql') this.counts.graphql++
    else if (status === 304) this.counts.notModified++
    else if (this.quota.used < this.quota.limit) {
      this.counts.charged++
      this.quota.used++
    }
  }

  #stamp(headers: Headers, path: string): void {
    const { limit, used, resetAt } = this.quota
    headers.set('date', new Date(this.#world.now()).toUTCString())
    headers.set('x-ratelimit-resource', path === '/graphql' ? 'graphql' : 'core')
    headers.set('x-ratelimit-limit', String(limit))
    headers.set('x-ratelimit-remaining', String(limit - used))
    headers.set('x-ratelimit-reset', String(resetAt / 1000))
  }
}
