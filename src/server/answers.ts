import type { ServerResponse } from 'node:http'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { ErrorAnswer } from '../api/types.ts'
import type { Context } from '../context.ts'
import { Fault, messageOf, Refusal } from '../domain/problem.ts'

const STATUSES = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
}

export class Unauthorized extends Error {}

export const PRIVATE_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' }

/** Straight to the socket: building a web `Response` would cost more than the rest of an event's way in. */
export function sendJson(outgoing: ServerResponse, status: number, value: unknown): Response {
  const body = JSON.stringify(value)
  const headers = { 'content-type': 'application/json; charset=utf-8', 'content-length': Buffer.byteLength(body) }
  outgoing.writeHead(status, { ...headers, ...PRIVATE_HEADERS }).end(body)
  return RESPONSE_ALREADY_SENT
}

export function errorAnswer({ log, secrets }: Context, error: unknown) {
  const { code, message } = describe(error)
  if (code === 'internal') log.error({ err: error }, 'A request failed')
  return { error: { code, message: secrets.mask(message) } } satisfies ErrorAnswer
}

export function sendError(context: Context, outgoing: ServerResponse, error: unknown): Response {
  const answer = errorAnswer(context, error)
  const { code } = answer.error
  if (code === 'unauthorized') outgoing.setHeader('www-authenticate', 'Bearer')
  if (code === 'rate_limited' || code === 'unavailable') outgoing.setHeader('retry-after', 1)
  return sendJson(outgoing, STATUSES[code], answer)
}

function describe(error: unknown): { code: keyof typeof STATUSES; message: string } {
  if (error instanceof Refusal) return error
  if (error instanceof Unauthorized) return { code: 'unauthorized', message: error.message }
  if (error instanceof Fault) return { code: 'unavailable', message: `${error.message}. ${error.fix}` }
  return { code: 'internal', message: messageOf(error) }
}
