import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { findService, storedToken, TOKEN_VARIABLE } from '../api/service-file.ts'
import type { Answer, Body, ErrorAnswer, Params, Query, RouteName } from '../api/types.ts'
import { ConfigFile } from '../config/config-file.ts'
import { ConfigError } from '../config/issues.ts'
import { Fault, Refusal } from '../domain/problem.ts'
import { EXIT, Exit } from './exit.ts'
import { commandLine, configPath, openConfig, type Options } from './options.ts'

const ANSWER_TIMEOUT_MS = 30_000
const LOOK_AGAIN_MS = 1000

interface Request<Name extends RouteName> {
  params?: Params<Name>
  query?: Query<Name>
  body?: Body<Name>
  /** In place of the usual limit on the wait. */
  signal?: AbortSignal
  accept?: string
}

/** The HTTP API, typed by its routes. */
export class Client {
  readonly url: string
  readonly #token: string

  constructor({ url, token }: { url: string; token: string }) {
    this.url = url
    this.#token = token
  }

  async call<Name extends RouteName>(name: Name, request: Request<Name> = {}): Promise<Answer<Name>> {
    const response = await this.#send(name, request)
    return (await response.json().catch((error: unknown) => this.#unanswered(error))) as Answer<Name>
  }

  /** A route's answer as lines of JSON, for as long as it takes. */
  async *lines<Name extends RouteName>(name: Name, request: Request<Name>): AsyncGenerator<unknown> {
    const signal = new AbortController().signal
    const { body } = await this.#send(name, { ...request, signal, accept: 'application/x-ndjson' })
    try {
      for await (const line of createInterface(Readable.from(body ?? []))) if (line) yield JSON.parse(line)
    } catch (error) {
      this.#unanswered(error)
    }
  }

  /** Looks now, after each change in the service and at least every second, until `look` answers or `signal` aborts. */
  async watch<Found>(signal: AbortSignal, look: () => Promise<Found | undefined>): Promise<Found | undefined> {
    const done = new AbortController()
    let changed = Promise.withResolvers<void>()
    const wake = () => changed.resolve()
    const timer = setInterval(wake, LOOK_AGAIN_MS)
    try {
      const { body } = await this.#send('GET /api/events', { signal: done.signal })
      // Whoever is woken asks the service again, and learns then if it has gone.
      body?.pipeTo(new WritableStream({ write: wake })).then(wake, wake)
      signal.addEventListener('abort', wake, { signal: done.signal })
      while (!signal.aborted) {
        const found = await look()
        if (found !== undefined) return found
        await changed.promise
        changed = Promise.withResolvers()
      }
      return undefined
    } finally {
      clearInterval(timer)
      done.abort()
    }
  }

  async #send<Name extends RouteName>(name: Name, request: Request<Name>): Promise<Response> {
    const { params, query, body, signal, accept = '*/*' } = request
    const [method, template = ''] = name.split(' ')
    const values: Record<string, string> = params ?? {}
    const url = new URL(this.url + template.replace(/\{(\w+)\}/g, (_, key: string) => pathPart(values[key] ?? '')))
    for (const [key, value] of Object.entries<string | number | undefined>(query ?? {}))
      if (value !== undefined) url.searchParams.set(key, String(value))

    const response = await fetch(url, {
      method,
      headers: { authorization: `Bearer ${this.#token}`, 'content-type': 'application/json', accept },
      ...(method !== 'GET' && { body: JSON.stringify(body ?? {}) }),
      signal: signal ?? AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    }).catch((error: unknown) => this.#unanswered(error))
    if (response.ok) return response
    throw await failureOf(response)
  }

  #unanswered(error: unknown): never {
    if (error instanceof DOMException && error.name === 'TimeoutError') {
      const fix = "It may still do what was asked. See the service's log and this machine's load before you ask again"
      throw new Fault(`The service at ${this.url} did not answer in time`, fix)
    }
    throw new Exit(EXIT.noService, `The service at ${this.url} does not answer`, 'Run `dsh-superagent start`')
  }
}

/** A URL would take these for steps in its path, however they are encoded. */
function pathPart(value: string): string {
  if (/^\.{0,2}$/.test(value)) throw new Refusal('invalid', `"${value}" is not an id`)
  return encodeURIComponent(value)
}

async function failureOf(response: Response): Promise<Error> {
  const { status } = response
  if (status === 401)
    return new Fault('The service refused the token', `Set ${TOKEN_VARIABLE} to the one that the service runs with`)
  const answer = (await response.json().catch(() => undefined)) as Partial<ErrorAnswer> | undefined
  const message = answer?.error?.message ?? `The service answered ${status}`
  if (status === 429) return new Fault(`The service is busy: ${message}`, 'Try again in a moment')
  if (status >= 500) return new Fault(message, "See the service's log, or run `dsh-superagent doctor`")
  return new Refusal(status === 404 ? 'not_found' : 'invalid', message)
}

/** A client of the service that runs on this configuration, if one does. */
export function findClient({ config, secrets }: ConfigFile): Client | undefined {
  const service = findService(config.stateDir)
  const token = secrets.optional(TOKEN_VARIABLE) ?? storedToken(config.stateDir) ?? ''
  return service && new Client({ url: service.url, token })
}

/** A service runs on through a mistake in its file, and must still be there to stop or pause. */
async function openOrSalvage(options: Options): Promise<ConfigFile> {
  try {
    return await openConfig(options)
  } catch (error) {
    const salvaged = error instanceof ConfigError && (await ConfigFile.salvage(configPath(options)).catch(() => {}))
    if (salvaged && findClient(salvaged)) return salvaged
    throw error
  }
}

export async function connect(options: Options): Promise<Client> {
  const configFile = await openOrSalvage(options)
  const client = findClient(configFile)
  if (client) return client
  const { file } = configFile.config
  const otherwise = options.config ? '' : " here, or name a running service's configuration with --config"
  throw new Exit(
    EXIT.noService,
    `No service is running for ${file}`,
    `Run \`${commandLine(options, 'start')}\`${otherwise}`,
  )
}
