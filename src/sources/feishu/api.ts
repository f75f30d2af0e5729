import { z } from 'zod'
import { messageOf } from '../../domain/problem.ts'
import { Fault, RetryLater } from '../contract.ts'
import { causeOf, Declined, declined } from './errors.ts'

const TIMEOUT_MS = 15_000
const DOWNLOAD_TIMEOUT_MS = 120_000
/** Feishu hands out the same token until it has under 30 minutes left. */
const RENEW_BEFORE_MS = 20 * 60_000
/** Less than this is the rounding of the `Date` header and the time on the wire. */
const LEAST_SKEW_MS = 5000

export interface App {
  id: string
  baseUrl: string
  secret(): string
  /** Told of each token, to keep it out of logs and messages. */
  conceal?(token: string): void
}

export interface Bot {
  id: string
  name: string
  appId: string
}

export type Query = Record<string, string | number | boolean | undefined>

const envelope = z.looseObject({ code: z.number(), msg: z.string().default('') })
const tokenAnswer = z.object({ tenant_access_token: z.string(), expire: z.number() })
const botAnswer = z.object({ bot: z.object({ open_id: z.string(), app_name: z.string() }) })
const pageAnswer = z.object({
  items: z.array(z.unknown()).nullish(),
  has_more: z.boolean().optional(),
  page_token: z.string().nullish(),
})

/**
 * Feishu's REST interface. The SDK's client for it keeps a token that Feishu has refused, reports some failures
 * as successes and has its own HTTP stack, so the SDK serves the long connection alone.
 */
export class Api {
  readonly app: App
  readonly #signal: AbortSignal | undefined
  #token: { value: string; renewAt: number } | undefined
  #bot: Bot | undefined
  /** Feishu's time at `performance.now()` zero, which no setting of this machine's clock moves. */
  #origin = Number.NaN

  constructor(app: App, signal?: AbortSignal) {
    this.app = app
    this.#signal = signal
  }

  /** How far Feishu's clock is ahead of this machine's, once it has answered anything. */
  get skewMs(): number {
    const skew = Math.round(this.#origin + performance.now() - Date.now())
    return Math.abs(skew) >= LEAST_SKEW_MS ? skew : 0
  }

  async bot(): Promise<Bot> {
    if (this.#bot) return this.#bot
    const { bot } = botAnswer.parse(await this.#call('/bot/v3/info'))
    return (this.#bot = { id: bot.open_id, name: bot.app_name, appId: this.app.id })
  }

  async get(path: string, query?: Query): Promise<unknown> {
    return (await this.#call(withQuery(path, query))).data
  }

  /** Once `forbidden` is aborted no request goes out, but one in flight is left to finish. */
  async post(path: string, body: object, forbidden?: AbortSignal): Promise<unknown> {
    return (await this.#call(path, body, forbidden)).data
  }

  async page(path: string, query: Query, cursor?: string): Promise<{ items: unknown[]; next?: string }> {
    const page = pageAnswer.parse(await this.get(path, { page_size: 50, ...query, page_token: cursor }))
    return { items: page.items ?? [], next: (page.has_more && page.page_token) || undefined }
  }

  async *items(path: string, query: Query): AsyncGenerator {
    let cursor: string | undefined
    do {
      const page = await this.page(path, query, cursor)
      yield* page.items
      cursor = page.next
    } while (cursor)
  }

  download(path: string, query: Query): Promise<Response> {
    return this.#withToken(async (token) => {
      const response = await this.#fetch(`/open-apis${withQuery(path, query)}`, undefined, token, DOWNLOAD_TIMEOUT_MS)
      if (!response.ok) await answerOf(response)
      return response
    })
  }

  /** Where to open a long connection, as the SDK expects the answer. */
  async endpoint(): Promise<unknown> {
    return answerOf(await this.#fetch('/callback/ws/endpoint', { AppID: this.app.id, AppSecret: this.app.secret() }))
  }

  #call(path: string, body?: object, forbidden?: AbortSignal): Promise<z.infer<typeof envelope>> {
    return this.#withToken(async (token) => {
      forbidden?.throwIfAborted()
      return answerOf(await this.#fetch(`/open-apis${path}`, body, token))
    })
  }

  async #withToken<T>(request: (token: string) => Promise<T>): Promise<T> {
    try {
      return await request(this.#token && Date.now() < this.#token.renewAt ? this.#token.value : await this.#renew())
    } catch (error) {
      if (!declined(error, 'bad-token')) throw error
      return request(await this.#renew())
    }
  }

  async #renew(): Promise<string> {
    const credentials = { app_id: this.app.id, app_secret: this.app.secret() }
    const response = await this.#fetch('/open-apis/auth/v3/tenant_access_token/internal', credentials)
    const answer = await answerOf(response).catch((error: unknown) => {
      if (!(error instanceof Declined)) throw error
      throw new Fault(
        `The app's credentials were refused. ${error.message}`,
        'Check `appId` and its secret, and `domain`: an app belongs either to feishu or to lark',
      )
    })
    const { tenant_access_token: value, expire } = tokenAnswer.parse(answer)
    this.app.conceal?.(value)
    this.#token = { value, renewAt: Date.now() + expire * 1000 - RENEW_BEFORE_MS }
    return value
  }

  async #fetch(path: string, body?: object, token?: string, timeoutMs = TIMEOUT_MS): Promise<Response> {
    const timeout = AbortSignal.timeout(timeoutMs)
    try {
      const response = await fetch(this.app.baseUrl + path, {
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
        headers: {
          'content-type': 'application/json; charset=utf-8',
          ...(token && { authorization: `Bearer ${token}` }),
        },
        signal: this.#signal ? AbortSignal.any([this.#signal, timeout]) : timeout,
      })
      this.#origin = Date.parse(response.headers.get('date') ?? '') - performance.now() || this.#origin
      return response
    } catch (error) {
      const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error)
      throw new Fault(`${this.app.baseUrl} cannot be reached: ${cause}`, 'Check the network, the proxy and `domain`')
    }
  }
}

function withQuery(path: string, query: Query = {}): string {
  const search = new URLSearchParams()
  for (const [key, value] of Object.entries(query)) if (value !== undefined) search.set(key, String(value))
  return search.size > 0 ? `${path}?${search.toString()}` : path
}

/** Any code but 0 is a failure, whatever the HTTP status. */
async function answerOf(response: Response): Promise<z.infer<typeof envelope>> {
  const { data: answer } = envelope.safeParse(await response.json().catch(() => undefined))
  if (answer && causeOf(answer.code) === 'no-quota') {
    const fix = "Have the tenant's administrator raise it, or wait for the next month. Answers are kept until then"
    throw new Fault("The tenant's monthly quota of calls to Feishu is used up", fix)
  }
  if (response.status === 429 || (answer && causeOf(answer.code) === 'throttled')) {
    const seconds = Number(response.headers.get('x-ogw-ratelimit-reset')) || 1
    throw new RetryLater(`Feishu asked for a pause of ${seconds} s`, seconds * 1000)
  }
  if (!answer || response.status >= 500) {
    const said = answer ? `: ${answer.msg}` : ''
    throw new Fault(`Feishu failed with HTTP ${response.status}${said}`, 'If it lasts, check `domain` and the proxy')
  }
  if (answer.code !== 0) throw new Declined(answer.code, answer.msg)
  return answer
}
