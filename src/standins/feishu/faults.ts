import type { MiddlewareHandler } from 'hono'
import { pause } from '../../support/backoff.ts'

export interface Failure {
  /** Default: once. */
  times?: number
  /** Feishu's code, answered with HTTP 400. Without one, the answer is a gateway's 502. */
  code?: number
  status?: number
  /** The request takes effect before it fails. */
  afterTaking?: boolean
}

const THROTTLED = 99991400

/** What goes wrong with REST requests, each known by `METHOD /path`. */
export class Faults {
  /** Every request so far, with its query. */
  readonly requests: string[] = []
  /** Every answer waits so long. */
  delayMs = 0
  #planned: (Failure & { request: RegExp; times: number })[] = []

  fail(request: RegExp, failure: Failure = {}): void {
    this.#planned.push({ times: 1, ...failure, request })
  }

  /** Asks for a pause of one second. */
  rateLimit(request: RegExp, times = 1): void {
    this.fail(request, { times, code: THROTTLED, status: 429 })
  }

  clear(): void {
    this.#planned = []
    this.delayMs = 0
  }

  readonly middleware: MiddlewareHandler = async (context, next) => {
    const { pathname, search } = new URL(context.req.url)
    const request = `${context.req.method} ${pathname}${search}`
    this.requests.push(request)
    if (this.delayMs > 0) await pause(this.delayMs)
    const failure = this.#planned.find((planned) => planned.times > 0 && planned.request.test(request))
    if (!failure) return next()
    failure.times--
    if (failure.afterTaking) await next()
    const { code, status = code ? 400 : 502 } = failure
    const headers = code === THROTTLED ? { 'x-ogw-ratelimit-reset': '1' } : undefined
    context.res = code
      ? Response.json({ code, msg: 'a planned failure' }, { status, headers })
      : new Response('Bad Gateway', { status })
  }
}
