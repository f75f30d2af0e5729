import type { Context, Hono } from 'hono'
import type { z } from 'zod'
import type { Credential } from './accounts.ts'
import type { Repository } from './repository.ts'
import { ApiError } from './world.ts'

/** `repository` is set under `/repos/:owner/:repo`. */
export type Env = { Variables: { credential: Credential; repository: Repository } }
export type Routes = Hono<Env>
export type Call = Context<Env>

export function bearerOf(c: Call): string {
  return c.req.header('authorization')?.split(' ')[1] ?? ''
}

export function callerOf(c: Call): string {
  return c.var.credential.user.login
}

export function numberIn(c: Call, name: string): number {
  return Number(c.req.param(name))
}

export async function bodyOf<T>(c: Call, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await c.req.json())
  if (!parsed.success) throw new ApiError(422, `Invalid request: ${parsed.error.issues[0]?.path.join('.')}`)
  return parsed.data
}

/** The page that the query asks for, with a `Link` header to the next. */
export function pageOf<T>(c: Call, items: T[]): T[] {
  const size = Math.min(100, Number(c.req.query('per_page') ?? 30))
  const page = Number(c.req.query('page') ?? 1)
  if (items.length > page * size) {
    const next = new URL(c.req.url)
    next.searchParams.set('page', String(page + 1))
    c.header('link', `<${next.href}>; rel="next"`)
  }
  return items.slice((page - 1) * size, page * size)
}

/** Applies `since`, `sort`, `direction` and paging to items given in the order of their creation. */
export function listed<T>(c: Call, items: T[], updatedAt: (item: T) => number, direction = 'asc'): T[] {
  const since = Date.parse(c.req.query('since') ?? '') || 0
  const chosen = items.filter((item) => updatedAt(item) >= since)
  if (c.req.query('sort') === 'updated') chosen.sort((a, b) => updatedAt(a) - updatedAt(b))
  return pageOf(c, (c.req.query('direction') ?? direction) === 'desc' ? chosen.reverse() : chosen)
}

export function inState(c: Call): (item: { state: string; deleted: boolean }) => boolean {
  const state = c.req.query('state') ?? 'open'
  return (item) => !item.deleted && (state === 'all' || item.state === state)
}
