import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { Context } from '../context.ts'
import { AssignmentOver } from '../engine/command.ts'
import { closeServer, listenLocally } from '../support/local-server.ts'
import { createGateway, type Grant } from './gateway/gateway.ts'
import type { Toolbox } from './tools/toolbox.ts'

/** Each is held in memory until it is answered. */
const MOST_OPEN_REQUESTS = 64

/** What a token is good for. */
export interface Access {
  tools: Toolbox
  /** Throws a Refusal when the model may not be called. */
  grant(): Promise<Grant>
}

/** Heavy, so it is loaded with the first worker. */
export const loadTools = () => import('./tools/mcp.ts')

/** The one local port that the sandbox reaches: the tools and the model gateway, and nothing else. */
export class WorkerPort {
  readonly #context: Context
  readonly #tokens = new Map<string, Access>()
  readonly #open = new WeakMap<Access, number>()
  readonly #server = createServer()
  number = 0

  constructor(context: Context) {
    const { config, secrets, problems } = context
    this.#context = context
    const gateway = createGateway({
      settings: () => config().model,
      secrets,
      authorize: (token) => this.#tokens.get(token)?.grant() ?? Promise.reject(new AssignmentOver()),
      raise: ({ key, message, fix }) => problems.raise(key, message, fix),
      clear: (key) => problems.clear(key),
    })
    this.#server.on('request', (request, response) => {
      if (request.url?.startsWith('/model/')) gateway(request, response)
      else void this.#serveTools(request, response)
    })
  }

  get gatewayUrl(): string {
    return `http://127.0.0.1:${this.number}/model`
  }

  get toolsUrl(): string {
    return `http://127.0.0.1:${this.number}/mcp`
  }

  async listen(): Promise<void> {
    this.number = await listenLocally(this.#server)
  }

  close(): Promise<void> {
    return closeServer(this.#server)
  }

  /** Makes a token good until the signal aborts. */
  admit(token: string, access: Access, until: AbortSignal): void {
    if (until.aborted) return
    this.#tokens.set(token, access)
    until.addEventListener('abort', () => this.#tokens.delete(token))
  }

  async #serveTools(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, message: string) =>
      void response.writeHead(status, { connection: 'close' }).end(message)
    if (request.url !== '/mcp') return refuse(404, 'Not found')
    const access = this.#tokens.get(request.headers.authorization?.replace(/^Bearer /i, '') ?? '')
    if (!access) return refuse(403, new AssignmentOver().message)
    if (request.method !== 'POST') return refuse(405, 'Use POST')
    const count = (change: number) => this.#open.set(access, (this.#open.get(access) ?? 0) + change)
    if (this.#open.get(access) === MOST_OPEN_REQUESTS)
      return refuse(429, `At most ${MOST_OPEN_REQUESTS} requests at once`)
    count(1)
    response.once('close', () => count(-1))
    try {
      await (await loadTools()).serveTools(access.tools, request, response)
    } catch (err) {
      this.#context.log.warn({ err }, "A worker's request failed")
      response.destroy()
    }
  }
}
