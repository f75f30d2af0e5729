import type { Answer, Body, ErrorAnswer, Params, Query, RouteName } from '../../../src/api/types.ts'
import { words } from '../language/words.ts'

const t = words({ unreachable: ['The service cannot be reached.', '无法连接到服务。'] })

export class ApiError extends Error {
  /** 0 when nothing answered. */
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status

/** The parts of the path by name, beside `query` and `body`. */
export type Request<Name extends RouteName> = Params<Name> & { query?: Query<Name>; body?: Body<Name> }

export async function call<Name extends RouteName>(name: Name, request: Request<Name>): Promise<Answer<Name>> {
  const [method, template = ''] = name.split(' ')
  const path = template.replace(/\{(\w+)\}/g, (_, key: keyof Params<Name>) => encodeURIComponent(request[key]))
  const given = Object.entries(request.query ?? {}).filter(([, value]) => value !== undefined)
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]))
  const sent =
    method === 'GET'
      ? {}
      : { headers: { 'content-type': 'application/json' }, body: JSON.stringify(request.body ?? {}) }
  const response = await fetch(query.size > 0 ? `${path}?${query}` : path, { method, ...sent }).catch(() => {
    throw new ApiError(0, t.unreachable)
  })
  if (response.ok) return response.json()
  // A reverse proxy answers with a page of its own while the service is down.
  const answer: ErrorAnswer | undefined = await response.json().catch(() => undefined)
  throw new ApiError(response.status, answer?.error.message ?? t.unreachable)
}
