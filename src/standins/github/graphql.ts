import { basename } from 'node:path'
import { z } from 'zod'
import { PullRequest } from './pull-request.ts'
import { time } from './render.ts'
import type { Repository } from './repository.ts'
import { InlineComment } from './review.ts'
import { bodyOf, type Call, callerOf } from './routing.ts'
import type { Text } from './text.ts'
import type { World } from './world.ts'

const operation = z.object({
  query: z.string(),
  variables: z.object({
    ids: z.array(z.string()).default([]),
    id: z.string().default(''),
    owner: z.string().optional(),
    name: z.string().optional(),
    number: z.int().optional(),
  }),
})

/** Answers the few operations that the GitHub Source sends, each told by a field that only it names. */
export async function serveGraphql(world: World, c: Call): Promise<Response> {
  const { query, variables } = await bodyOf(c, operation)
  const repository = world.findRepository(`${variables.owner}/${variables.name}`)
  const node = findText(world, variables.id.replace(/^T_/, 'N_'))
  const answer = (data: object) => c.json({ data })

  if (query.includes('userContentEdits')) {
    const nodes = variables.ids.map((id) => findText(world, id))
    const errors = nodes.includes(undefined) ? [NOT_FOUND] : undefined
    return c.json({ data: { nodes: nodes.map((text) => (text ? renderHistory(text) : null)) }, errors })
  }
  if (query.includes('reviewThreads') && repository) {
    const pull = repository.pullRequests.find(({ number }) => number === variables.number)
    const nodes = pull?.inlineComments.filter((comment) => comment.root === comment).map(renderThread)
    const reviewThreads = { nodes, pageInfo: { hasNextPage: false, endCursor: null } }
    return answer({ repository: { pullRequest: pull ? { reviewThreads } : null } })
  }
  if (query.includes('pullRequestTemplates') && repository) {
    const own = templatesOf(repository)
    const defaults = world.findRepository(`${repository.owner.login}/.github`)
    return answer({ repository: { pullRequestTemplates: own.length === 0 && defaults ? templatesOf(defaults) : own } })
  }
  const mutation = /\{\s*(\w+)\(input/.exec(query)?.[1] ?? ''
  if (mutation === 'addReaction' && node) node.react(callerOf(c), 'eyes')
  else if (mutation === 'resolveReviewThread' && node instanceof InlineComment) node.resolved = true
  else if (mutation === 'markPullRequestReadyForReview' && node instanceof PullRequest) node.draft = false
  else if (mutation === 'convertPullRequestToDraft' && node instanceof PullRequest) node.draft = true
  else return c.json({ data: null, errors: [NOT_FOUND] })
  return answer({ [mutation]: { clientMutationId: null } })
}

const NOT_FOUND = { type: 'NOT_FOUND', message: 'Could not resolve to a node' }

const TEMPLATE = /^(?:\.github\/|docs\/)?pull_request_template(?:\/[^/]+)?\.(?:md|txt)$/i

function templatesOf(repository: Repository) {
  const paths = repository.git.run(['ls-tree', '-r', '--name-only', repository.defaultBranch]).split('\n')
  return paths
    .filter((path) => TEMPLATE.test(path))
    .map((path) => ({ filename: basename(path), body: repository.file(path) }))
}

function findText(world: World, nodeId: string): Text | undefined {
  for (const repository of world.repositories) {
    const texts = [
      ...repository.conversations.flatMap((conversation) => [conversation, ...conversation.comments]),
      ...repository.pullRequests.flatMap((pull) => [...pull.reviews, ...pull.inlineComments]),
    ]
    const text = texts.find((candidate) => candidate.nodeId === nodeId)
    if (text) return text
  }
  return undefined
}

/** Empty until the first edit; from then on newest first, and the oldest is the original. */
function renderHistory({ revisions }: Text) {
  const nodes = (revisions.length > 1 ? revisions : []).toReversed().map(({ id, editor, body, at, deleted }) => ({
    id: `UCE_${id}`,
    editedAt: time(at),
    deletedAt: deleted ? time(at) : null,
    diff: deleted ? 'deleted' : body,
    editor: { __typename: editor.type, login: editor.login.replace('[bot]', ''), databaseId: editor.id },
  }))
  return { userContentEdits: { totalCount: nodes.length, nodes } }
}

function renderThread({ id, resolved }: InlineComment) {
  return { id: `T_${id}`, isResolved: resolved, comments: { nodes: [{ fullDatabaseId: String(id) }] } }
}
