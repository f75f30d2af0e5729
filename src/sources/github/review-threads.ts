import { z } from 'zod'
import type { Api } from './api/client.ts'
import { graphql } from './api/graphql.ts'
import { queries, repositoryVariables } from './api/queries.ts'
import type { Conversation } from './names.ts'

const thread = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.number() })) }),
})
const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(thread),
})
const answer = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }).nullable() }).nullable() })

/** A pull request's review threads, by the id of their first comment. */
export async function fetchReviewThreads(api: Api, { repository, number }: Conversation) {
  const threads = new Map<number | undefined, z.infer<typeof thread>>()
  let after: string | null = null
  do {
    const variables: object = { ...repositoryVariables(repository), number, after }
    const found = await graphql(api, { repository, query: queries.reviewThreads, variables }, answer)
    const page = found.repository?.pullRequest?.reviewThreads
    for (const node of page?.nodes ?? []) threads.set(node.comments.nodes[0]?.fullDatabaseId, node)
    after = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null
  } while (after)
  return threads
}
