import type { Answer, Body, ErrorAnswer, Params, Query, RouteName } from '../../../src/api/types.ts'
import { words } from '../language/words.ts'

const t = words({ unreachable: ['The service cannot be reached.', '无法连接到服务。'] })

class ApiError extends Error {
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

/** The response of a request that succeeded, unread. */
export async function send<Name extends RouteName>(
  name: Name,
  request: Request<Name>,
  { accept = 'application/json', signal }: { accept?: string; signal?: AbortSignal } = {},
): Promise<Response> {
  const [method, template = ''] = name.split(' ')
  const path = template.replace(/\{(\w+)\}/g, (_, key: keyof Params<Name>) => encodeURIComponent(request[key]))
  const given = Object.entries(request.query ?? {}).filter(([, value]) => value !== undefined)
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)]))
  const body = method === 'GET' ? undefined : JSON.stringify(request.body ?? {})
  const headers = { accept, 'content-type': 'application/json' }
  const response = await fetch(query.size > 0 ? `${path}?${query}` : path, { method, headers, body, signal }).catch(
    () => {
      throw new ApiError(0, t.unreachable)
    },
  )
  if (response.ok) return response
  // A reverse proxy answers with a page of its own while the service is down.
  const answer: Partial<ErrorAnswer> = await response.json().catch(() => ({}))
  throw new ApiError(response.status, answer.error?.message ?? t.unreachable)
}

export async function call<Name extends RouteName>(name: Name, request: Request<Name>): Promise<Answer<Name>> {
  return (await send(name, request)).json()
}
