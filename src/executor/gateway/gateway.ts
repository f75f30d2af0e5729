import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { finished } from 'node:stream/promises'
import { z } from 'zod'
import type { Config } from '../../config/schema.ts'
import { Fault, messageOf, type Problem, Refusal, type RefusalCode } from '../../domain/problem.ts'
import type { Usage } from '../../domain/usage.ts'
import { anthropic, type Body, type Dialect, openAi } from '../../model/dialects.ts'
import { MODEL_PROBLEM, type Outage, outageOf, unreachable } from '../../model/failures.ts'
import type { Secrets } from '../../support/secrets.ts'
import { refuseLinks } from './links.ts'
import { Meter } from './meter.ts'
import { type ProviderRequest, providerRequest, readText, send } from './provider.ts'

const MAX_BODY_BYTES = 32 * 1024 * 1024
const MAX_ERROR_BYTES = 64 * 1024
/** Usage is known only afterwards, so this bounds how far a worker can run past its budget. */
const MAX_AT_ONCE = 4
/** Passing failures in a row that make a Problem. */
const PATIENCE = 5

const ROUTES = new Map([
  ['/model/chat/completions', openAi],
  ['/model/v1/chat/completions', openAi],
  ['/model/v1/messages', anthropic],
])

const STATUS: Record<RefusalCode, number> = {
  invalid: 400,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
}

/** Leave for one request. */
export interface Grant {
  /** Used whatever the worker asks for. */
  model: string
  /** Called once for each request that the model took on, however it ended. */
  record(usage: Usage): void
  /** The request failed for a reason that is not the Ticket's. Called before the worker hears of it. */
  blocked?(fault: Fault): void
}

export interface GatewayOptions {
  settings(): Config['model']
  secrets: Secrets
  /** Throws a Refusal for a token that is not good, or not any more. */
  authorize(token: string): Grant | Promise<Grant>
  raise(problem: Omit<Problem, 'since'>): void
  clear(key: string): void
}

const completionRequest = z.looseObject({ messages: z.array(z.unknown()), stream: z.boolean().optional() })

function parseBody(text: string): Body {
  try {
    return completionRequest.parse(JSON.parse(text))
  } catch {
    throw new Refusal('invalid', 'The body must be a JSON object with a list of `messages`')
  }
}

/** In a shape that clients of both dialects read. */
function sendError(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close' })
  response.end(JSON.stringify({ type: 'error', error: { type: 'gateway_error', message } }))
}

interface Exchange {
  dialect: Dialect
  grant: Grant
  streamed: boolean
  outgoing: ProviderRequest
  response: ServerResponse
}

class Gateway {
  readonly #options: GatewayOptions
  readonly #inFlight = new Map<string, number>()
  #failures = 0
  /** Until the first answer, a Problem from before a restart may stand. */
  #answered = false

  constructor(options: GatewayOptions) {
    this.#options = options
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const dialect = request.method === 'POST' ? ROUTES.get(request.url?.split('?')[0] ?? '') : undefined
    if (!dialect) throw new Refusal('not_found', 'The gateway serves only completions')
    const { authorization, 'x-api-key': apiKey } = request.headers
    const token = authorization?.replace(/^Bearer /i, '') ?? String(apiKey ?? '')
    const others = this.#inFlight.get(token) ?? 0
    if (others >= MAX_AT_ONCE) throw new Refusal('rate_limited', `At most ${MAX_AT_ONCE} requests at once`)
    this.#inFlight.set(token, others + 1)
    try {
      await this.#complete(dialect, await this.#options.authorize(token), request, response)
    } finally {
      const left = (this.#inFlight.get(token) ?? 1) - 1
      if (left > 0) this.#inFlight.set(token, left)
      else this.#inFlight.delete(token)
    }
  }

  async #complete(dialect: Dialect, grant: Grant, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = parseBody(await readText(request, MAX_BODY_BYTES))
    refuseLinks([body.messages, body.system])
    try {
      const asked = { body, model: grant.model, headers: request.headers }
      const outgoing = providerRequest(dialect, asked, this.#options.settings(), this.#options.secrets)
      await this.#forward({ dialect, grant, streamed: body.stream === true, outgoing, response })
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      this.#fail(grant, { fault: error, passing: false }, response)
    }
  }

  async #forward(exchange: Exchange): Promise<void> {
    const { dialect, grant, streamed, outgoing, response } = exchange
    const meter = new Meter(dialect, outgoing.payload.length, streamed)
    const hungUp = new AbortController()
    // A whole answer is paid for whether or not anyone waits for it, so it is read to its count.
    if (streamed) response.once('close', () => response.writableFinished || hungUp.abort())
    const answer = await send(outgoing, hungUp.signal).catch((error: unknown) => {
      if (hungUp.signal.aborted) grant.record(meter.finish())
      else this.#fail(grant, unreachable(outgoing.url, this.#options.secrets.mask(messageOf(error))), response)
    })
    if (!answer) return
    if (answer.statusCode !== 200) return this.#passOnFailure(exchange, answer)

    if (this.#failures > 0 || !this.#answered) this.#options.clear(MODEL_PROBLEM)
    this.#answered = true
    this.#failures = 0
    response.writeHead(200, { 'content-type': answer.headers['content-type'] ?? 'application/json' })
    // No back pressure: an answer is bounded by the output limit, and a slow reader must not delay its count.
    answer.on('data', (chunk: Buffer) => {
      response.write(chunk)
      meter.see(chunk)
    })
    const [{ status }] = await Promise.allSettled([finished(answer)])
    grant.record(meter.finish())
    if (status === 'fulfilled') response.end()
    else response.destroy()
  }

  async #passOnFailure({ grant, outgoing, response }: Exchange, answer: IncomingMessage): Promise<void> {
    const status = answer.statusCode ?? 502
    const text = await readText(answer, MAX_ERROR_BYTES).catch(() => void answer.destroy())
    const asked = { url: outgoing.url, model: grant.model }
    const outage = outageOf({ status, text: text ?? '' }, asked, this.#options.settings())
    const retryAfter = answer.headers['retry-after']
    if (retryAfter) response.setHeader('retry-after', retryAfter)
    if (outage) return this.#fail(grant, outage, response, status)
    // The agent needs the provider's own words, to tell a full context for one.
    response.writeHead(status, { 'content-type': 'application/json' }).end(this.#options.secrets.mask(text ?? ''))
  }

  #fail(grant: Grant, { fault, passing }: Outage, response: ServerResponse, status = 502): void {
    this.#failures += 1
    if (!passing || this.#failures >= PATIENCE) {
      this.#options.raise({ key: MODEL_PROBLEM, message: fault.message, fix: fault.fix })
    }
    grant.blocked?.(fault)
    // No agent retries a 403.
    sendError(response, passing ? status : 403, fault.message)
  }
}

/** Serves the routes under `/model`. It adds the real key, so that no worker holds one. */
export function createGateway(options: GatewayOptions): RequestListener {
  const gateway = new Gateway(options)
  return (request, response) => {
    gateway.serve(request, response).catch((error: unknown) => {
      const status = error instanceof Refusal ? STATUS[error.code] : 500
      if (response.headersSent) response.destroy()
      else sendError(response, status, options.secrets.mask(messageOf(error)))
    })
  }
}
