import { z } from 'zod'
import { Refusal } from '../../domain/problem.ts'
import type { Page, SourceTool, ToolContext } from '../contract.ts'
import { actorOf } from './account.ts'
import * as shapes from './api/shapes.ts'
import type { Connection } from './connection.ts'
import { visibleText } from './markdown/visible.ts'
import { conversationOf, keyOf, ownerOf, parseKey, sameName } from './names.ts'
import { requirePlace, requireRepository } from './reach.ts'
import { type Action, inlineRemark } from './writes/actions.ts'

const found = z
  .object({ items: z.array(shapes.issue.extend({ repository_url: z.string() })) })
  .transform((page) => page.items)
const labelNames = z.array(z.object({ name: z.string() }))
const OTHER_SCOPE = /\b(?:repo|org|user|owner):/i

function tool<Input>(definition: SourceTool<Input>): SourceTool<Input> {
  return definition
}

function queue(context: ToolContext, action: Action): Promise<string> {
  return action.do === 'file'
    ? context.write(action.repository, null, action)
    : context.write(keyOf(action.place), {}, action)
}

function required<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Refusal('invalid', `This action needs \`${name}\``)
  return value
}

export function createTools(connection: Connection): SourceTool[] {
  return [reviewTool(connection), resolveTool(), issueTool(connection)]
}

function reviewTool(connection: Connection) {
  return tool({
    name: 'review',
    description:
      'Posts one review, with comments on lines of the diff, on a pull request that this Ticket was asked about. ' +
      'It never approves or blocks. Put every remark into one call.',
    input: z.strictObject({
      pullRequest: z.string().describe('#12'),
      summary: z.string().min(1),
      comments: z.array(inlineRemark).max(50).default([]),
    }),
    async call({ pullRequest, summary, comments }, context) {
      const place = conversationOf(requirePlace(connection, pullRequest, context.reach))
      if (!context.reach.ownThreads.includes(keyOf(place))) {
        throw new Refusal('forbidden', `${keyOf(place)} is not one of this Ticket's own conversations`)
      }
      return queue(context, { do: 'review', place, summary, comments })
    },
  })
}

function resolveTool() {
  return tool({
    name: 'resolve',
    description:
      'Marks the review thread of an inline comment as resolved. Use it once the change it asks for is published.',
    input: z.strictObject({ trigger: z.string().describe("The inline comment's Trigger") }),
    async call({ trigger }, context) {
      const { thread } = await context.trigger(trigger)
      const place = parseKey(thread)
      if (!place?.root) throw new Refusal('invalid', 'That Trigger is not a comment in a review thread')
      if (!context.reach.ownThreads.includes(keyOf(conversationOf(place)))) {
        throw new Refusal('forbidden', `${keyOf(place)} is not in one of this Ticket's own conversations`)
      }
      return queue(context, { do: 'resolve', place })
    },
  })
}

function issueTool(connection: Connection) {
  return tool({
    name: 'issue',
    description:
      "Works with the issues of this Ticket's repository: `search` finds them, `label` adds existing labels to one, " +
      'and `create` files a new one. Search before you file.',
    input: z.strictObject({
      action: z.enum(['search', 'label', 'create']),
      query: z.string().min(1).max(200).optional().describe("search: GitHub's syntax; add is:pr for pull requests"),
      issue: z.string().optional().describe('label: #12'),
      labels: z.array(z.string()).min(1).max(10).optional().describe('label, create'),
      title: z.string().min(1).optional().describe('create'),
      body: z.string().optional().describe('create'),
    }),
    async call(input, context) {
      const repository = requireRepository(context.reach)
      if (input.action === 'search') return search(connection, repository, required(input.query, 'query'))
      const labels = input.labels && (await existingLabels(connection, repository, input.labels))
      if (input.action === 'create') {
        const title = required(input.title, 'title')
        return queue(context, { do: 'file', repository, title, body: input.body ?? '', labels: labels ?? [] })
      }
      const place = requirePlace(connection, required(input.issue, 'issue'), { ...context.reach, threads: [] })
      return queue(context, { do: 'label', place: conversationOf(place), labels: required(labels, 'labels') })
    },
  })
}

/** GitHub would silently create a misspelled label, and the agent's own would start more work. */
async function existingLabels({ api, options }: Connection, repository: string, wanted: string[]): Promise<string[]> {
  const all = await api.list(`/repos/${repository}/labels?per_page=100`, labelNames)
  const usable = all.map(({ name }) => name).filter((name) => !sameName(name, options.label))
  return wanted.map((label) => {
    const name = usable.find((candidate) => sameName(candidate, label))
    if (!name)
      throw new Refusal('invalid', `"${label}" is not a label that you may add. These are: ${usable.join(', ')}`)
    return name
  })
}

async function search(
  { api, account, repositories }: Connection,
  repository: string,
  query: string,
): Promise<Page | string> {
  if (OTHER_SCOPE.test(query))
    throw new Refusal('forbidden', `Only ${repository} can be searched: leave out repo:, org: and user:`)
  const kind = /\b(?:is|type):(?:issue|pr|pull-request)\b/.test(query) ? '' : ' is:issue'
  // A search follows no rename.
  const { full_name } = await api.get(`/repos/${repository}`, shapes.repository)
  const url = `/search/issues?per_page=20&q=${encodeURIComponent(`repo:${full_name}${kind} ${query}`)}`
  const hits = await api.list(url, found, { owner: ownerOf(repository), enough: () => true })
  const agent = await account.agent()
  // An OR in the query can reach past `repo:`.
  const passages = hits
    .filter((issue) => issue.repository_url.toLowerCase().endsWith(`/repos/${full_name.toLowerCase()}`))
    .map((issue) => ({
      actor: agent.wrote(issue.user, issue.body) ? { type: 'none' as const } : actorOf(issue.user),
      at: issue.updated_at,
      heading: `#${issue.number} (${issue.state})`,
      text: visibleText(issue.title),
      place: repositories.placeOf(repository) ?? repository,
    }))
  return passages.length > 0 ? { passages } : 'Nothing was found.'
}
