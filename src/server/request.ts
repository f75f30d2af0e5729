import type { IncomingMessage } from 'node:http'
import type { z } from 'zod'
import { messageOf, Refusal } from '../domain/problem.ts'

const MAX_JSON_BYTES = 2 ** 20
const MAX_NESTING = 32
const MOST_ISSUES_SHOWN = 5

/** Drops a byte-order mark. */
const utf8 = new TextDecoder('utf-8', { fatal: true })

export function readBody(incoming: IncomingMessage, maxBytes: number): Promise<Buffer<ArrayBuffer>> {
  return new Promise((resolve, reject) => {
    const refuse = () => reject(new Refusal('too_large', `The body is longer than ${maxBytes} bytes`))
    if (Number(incoming.headers['content-length']) > maxBytes) return refuse()
    const chunks: Buffer[] = []
    let size = 0
    incoming.on('data', (chunk: Buffer) => ((size += chunk.length) > maxBytes ? refuse() : chunks.push(chunk)))
    incoming.on('end', () => resolve(Buffer.concat(chunks)))
    incoming.on('error', () => reject(new Refusal('invalid', 'The body was cut off')))
  })
}

export async function readJson(incoming: IncomingMessage): Promise<unknown> {
  const bytes = await readBody(incoming, MAX_JSON_BYTES)
  let value: unknown
  try {
    value = JSON.parse(utf8.decode(bytes))
  } catch (error) {
    throw new Refusal('invalid', `The body is not JSON in UTF-8: ${messageOf(error)}`)
  }
  if (nestsDeeper(value, MAX_NESTING))
    throw new Refusal('too_large', `The body nests deeper than ${MAX_NESTING} levels`)
  return value
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((each) => nestsDeeper(each, levels - 1))
}

export function checked(schema: z.ZodType, value: unknown, what: 'body' | 'query'): unknown {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const issues = result.error.issues.slice(0, MOST_ISSUES_SHOWN)
  throw new Refusal('invalid', issues.map(({ path, message }) => `${path.join('.') || what}: ${message}`).join('; '))
}

/** Runs so many calls at once, and refuses more rather than letting them pile up in memory. */
export function atMost(limit: number, what: string) {
  let running = 0
  return async <Result>(call: () => Promise<Result>): Promise<Result> => {
    if (running >= limit)
      throw new Refusal('rate_limited', `Too many ${what} at once: the limit is ${limit}. Try again`)
    running++
    try {
      return await call()
    } finally {
      running--
    }
  }
}
