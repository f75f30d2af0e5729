import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http'
import https from 'node:https'
import type { Readable } from 'node:stream'
import type { Config } from '../../config/schema.ts'
import { Refusal } from '../../domain/problem.ts'
import type { Body, Dialect } from '../../model/dialects.ts'
import type { Secrets } from '../../support/secrets.ts'

/** A reasoning model may think this long before a whole answer. */
const SILENCE_MS = 10 * 60_000

export interface ProviderRequest {
  url: string
  headers: http.OutgoingHttpHeaders
  payload: Buffer
}

/** Throws a Fault when the key or the endpoint is not set. */
export function providerRequest(
  dialect: Dialect,
  asked: { body: Body; model: string; headers: IncomingHttpHeaders },
  settings: Config['model'],
  secrets: Secrets,
): ProviderRequest {
  const key = settings.apiKeyEnv === null ? undefined : secrets.require(settings.apiKeyEnv)
  return {
    url: dialect.url(settings),
    headers: {
      'content-type': 'application/json',
      'user-agent': 'dsh-superagent',
      ...dialect.headers(key, asked.headers),
    },
    payload: Buffer.from(JSON.stringify(dialect.body(asked.body, asked.model, settings))),
  }
}

/** Node's global agents keep the connection alive and honour the proxy variables. */
export function send({ url, headers, payload }: ProviderRequest, signal?: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', headers, signal, timeout: SILENCE_MS }
    const request = (url.startsWith('https:') ? https : http).request(url, options, resolve)
    request.on('timeout', () => request.destroy(new Error('it went silent')))
    request.on('error', reject).end(payload)
  })
}

export async function readText(stream: Readable, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = []
  let bytes = 0
  // Left open, so that a refusal can still be sent on the same connection.
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length
    if (bytes > maxBytes) throw new Refusal('too_large', `The body is over ${maxBytes} bytes`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}
