import { z } from 'zod'
import { ownerOf } from '../names.ts'
import type { Api } from './client.ts'
import { Denial, understand } from './errors.ts'

interface Operation {
  /** Whose installation to ask as. */
  repository: string
  query: string
  variables: object
  signal?: AbortSignal
}

const answer = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).default([]),
})

/** GraphQL answers 200 to everything. These are the statuses that REST has for the same. */
const STATUSES: Record<string, number> = {
  NOT_FOUND: 410,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  UNPROCESSABLE: 422,
}

/** In a query's answer, a node that is gone is `null`. */
export async function graphql<T>(
  api: Api,
  { repository, query, variables, signal }: Operation,
  schema: z.ZodType<T>,
): Promise<T> {
  const writing = query.startsWith('mutation')
  const call = { method: 'POST' as const, url: api.graphqlUrl, owner: ownerOf(repository), writing, signal }
  const { data, errors } = understand(
    (await api.exchange({ ...call, data: { query, variables } })).data,
    answer,
    'GraphQL',
  )
  const error = errors.find(({ type }) => writing || !data || type !== 'NOT_FOUND')
  if (!error) return understand(data, schema, 'GraphQL')
  const status = STATUSES[error.type ?? '']
  throw status ? new Denial(status, 'GraphQL', error.message) : new Error(`GitHub's GraphQL failed: ${error.message}`)
}
