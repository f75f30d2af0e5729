import { z } from 'zod'
import { Refusal } from '../../domain/problem.ts'
import type { Page, Passage, Reach } from '../contract.ts'
import { splitMessage } from '../split-message.ts'
import { actorOf } from './account.ts'
import { unlessGone } from './api/errors.ts'
import { graphql } from './api/graphql.ts'
import { queries, repositoryVariables } from './api/queries.ts'
import * as shapes from './api/shapes.ts'
import type { CiResults } from './ci/results.ts'
import { lineOf } from './ci/verdict.ts'
import type { Connection } from './connection.ts'
import { nounOf, positionOf } from './intake/happenings.ts'
import { editTime, fetchHistory, revisionsOf } from './intake/history.ts'
import { editableTexts } from './intake/intake.ts'
import { fetchSnapshot, publishedAt, rootOf } from './intake/snapshot.ts'
import { unsigned } from './markdown/outgoing.ts'
import { fenced, quoted } from './markdown/tree.ts'
import { visibleText } from './markdown/visible.ts'
import { conversationOf, keyOf, type Place, pullPath, sameName } from './names.ts'
import { notFound, placeWithin } from './reach.ts'
import { fetchReviewThreads } from './review-threads.ts'
import { fillerOf } from './repository.ts'

export const READABLE = `- \`#12\`, \`owner/repo#12\` or a link: an issue or pull request, with its comments and review threads
- \`#12/r345\`: one review thread
- \`#12/diff\`: a pull request's changes
- \`#12/ci\`: the checks on a pull request's head, and the logs of those that failed; \`owner/repo@branch\` for a branch's
- \`pull-request-template\`: the repository's templates, which may be its owner's and not in the checkout. Read this before you first publish, and follow the one that fits`

const PAGE_CHARACTERS = 30_000
const MOST_LOGS = 5

const files = z.array(z.object({ filename: z.string(), status: z.string(), patch: z.string().optional() }))
const templateFile = z.object({ filename: z.string().nullable(), body: z.string().nullable() })
const templates = z.object({ repository: z.object({ pullRequestTemplates: z.array(templateFile).nullable() }) })

const platform = (text: string, heading?: string): Passage => ({ actor: { type: 'none' }, at: 0, heading, text })

export async function read(
  connection: Connection,
  ci: CiResults,
  resource: string,
  reach: Reach,
  cursor = '0',
): Promise<Page | undefined> {
  const passages = await passagesOf(connection, ci, resource.trim(), reach)
  if (!passages) return undefined
  const pieces = passages.flatMap((passage) =>
    splitMessage(passage.text, PAGE_CHARACTERS).map((text) => ({ ...passage, text })),
  )
  const first = Number(cursor)
  if (!/^\d+$/.test(cursor) || first >= pieces.length) throw new Refusal('invalid', `${resource} has no page ${cursor}`)
  let room = PAGE_CHARACTERS
  const page = pieces.slice(first).filter(({ text }, index) => (room -= text.length + 100) >= 0 || index === 0)
  const next = first + page.length
  return { passages: page, next: next < pieces.length ? String(next) : undefined }
}

async function passagesOf(
  connection: Connection,
  ci: CiResults,
  resource: string,
  reach: Reach,
): Promise<Passage[] | undefined> {
  const { api } = connection
  if (resource === 'pull-request-template' && reach.repository) return template(connection, reach.repository)
  const [, repository, name] = /^([\w-]+\/[\w.-]+)@(\S+)$/.exec(resource) ?? []
  if (repository && name) {
    if (!sameName(repository, reach.repository))
      throw new Refusal('forbidden', `${repository} is not this Ticket's repository`)
    const branch = await api
      .get(`/repos/${repository}/branches/${encodeURIComponent(name)}`, shapes.branch)
      .catch(unlessGone)
    if (!branch) throw new Refusal('not_found', `${repository} has no branch ${name}`)
    return checks(ci, repository, branch.commit.sha)
  }
  const part = /\/(diff|ci)$/.exec(resource)?.[1]
  const place = placeWithin(connection, resource.replace(/\/(diff|ci)$/, ''), reach)
  if (!place) return undefined
  if (!part) return conversation(connection, place)
  const pull = await api.get(pullPath(place), shapes.pull).catch(unlessGone)
  if (!pull) throw new Refusal('not_found', `${keyOf(place)} is not a pull request`)
  return part === 'ci' ? checks(ci, place.repository, pull.head.sha) : diff(connection, place)
}

/** Each text is given as its last editor's, since that is whose words it may now be. */
async function conversation({ api, account, repositories }: Connection, place: Place): Promise<Passage[]> {
  const snapshot = await fetchSnapshot(api, conversationOf(place))
  if (!snapshot) throw notFound(place)
  const { issue, comments, reviews, events } = snapshot
  const agent = await account.agent()
  const history = await fetchHistory(api, place.repository, editableTexts(snapshot, 0))
  const passage = (user: shapes.User | null, at: number, heading: string, body: string): Passage => ({
    actor: agent.wrote(user, body) ? { type: 'none' } : actorOf(user),
    at,
    heading: agent.wrote(user, body) ? `${heading}, by the agent` : heading,
    text: visibleText(unsigned(body)),
    place: repositories.placeOf(place.repository) ?? place.repository,
  })
  const latest = (text: shapes.Text, at: number, heading: string): Passage => {
    const revisions = revisionsOf(text, at, history)
    const last = revisions.at(-1) ?? revisions[0]
    const edited = last.editId ? `${heading}, first written by ${text.user?.login ?? 'ghost'}` : heading
    return passage(last.user, last.at, edited, last.body ?? '')
  }

  const states = reviews.length > 0 ? await fetchReviewThreads(api, place) : undefined
  const inline = reviews.flatMap((review) =>
    review.comments.map((comment) => ({ comment, at: publishedAt(comment, review) })),
  )
  const threads = [...Map.groupBy(inline, ({ comment }) => rootOf(comment))]
    .filter(([root]) => root === (place.root ?? root))
    .flatMap(([root, entries]) => {
      const name = `Review thread ${keyOf({ ...place, root })}${states?.get(root)?.isResolved ? ' (resolved)' : ''}`
      return entries.map(({ comment, at }) => latest(comment, at, `${name} on ${positionOf(comment)}`))
    })
  if (place.root && threads.length === 0) throw notFound(place)
  if (place.root) return threads

  const renamed = events.findLast((event) => event.rename)
  const titled = renamed
    ? { user: renamed.actor ?? null, at: editTime(renamed.created_at) }
    : { user: issue.user, at: issue.created_at }
  const talk = [
    ...comments.map((comment) => ({ text: comment, at: comment.created_at, heading: 'Comment' })),
    ...reviews
      .filter((review) => review.body || review.state !== 'COMMENTED')
      .map((review) => ({ text: review, at: review.submitted_at, heading: `Review (${review.state.toLowerCase()})` })),
  ].sort((a, b) => a.at - b.at)
  const facts = [
    `This ${nounOf(snapshot)} is ${issue.pull_request?.merged_at ? 'merged' : issue.state}: ${issue.html_url}`,
    `Labels: ${issue.labels.map(({ name }) => quoted(name)).join(', ') || 'none'}`,
    `Assigned to: ${issue.assignees?.map(({ login }) => login).join(', ') || 'nobody'}`,
  ]
  return [
    platform(facts.join('\n'), keyOf(place)),
    passage(titled.user, titled.at, 'Title', issue.title),
    latest(issue, issue.created_at, 'Description'),
    ...talk.map(({ text, at, heading }) => latest(text, at, heading)),
    ...threads,
  ]
}

async function diff(connection: Connection, place: Place): Promise<Passage[]> {
  const { api } = connection
  const changed = await api.list(`${pullPath(place)}/files?per_page=100`, files)
  // After the files, so that a push between the two requests shows in the time.
  const author = fillerOf(connection, place, await api.get(pullPath(place), shapes.pull))
  const patches = changed.map(({ filename, status, patch }) => ({
    ...platform(
      patch ? fenced(patch, 'diff') : 'Binary, or too large for GitHub to show.',
      `${quoted(filename)} (${status})`,
    ),
    ...author,
  }))
  return [platform(`Changed files: ${changed.length}`), ...patches]
}

async function checks(ci: CiResults, repository: string, head: string): Promise<Passage[]> {
  const results = await ci.of(repository, head)
  const passages = [platform(visibleText(results.map(lineOf).join('\n')) || 'None has reported.', `Checks on ${head}`)]
  for (const { name, details } of results.filter(({ state }) => state === 'failed').slice(0, MOST_LOGS)) {
    passages.push(platform(fenced(await details()), `Output of ${quoted(name)}`))
  }
  return passages
}

/**
 * GitHub does the looking, in the owner's `.github` repository too. As code, since a template's instructions are in
 * its comments and it is the repository's own file.
 */
async function template({ api }: Connection, repository: string): Promise<Passage[]> {
  const variables = repositoryVariables(repository)
  const answer = await graphql(api, { repository, query: queries.templates, variables }, templates)
  const passages = (answer.repository.pullRequestTemplates ?? []).flatMap(({ filename, body }) =>
    body?.trim() ? platform(fenced(body, 'markdown'), `Pull request template ${quoted(filename ?? '')}`) : [],
  )
  return passages.length > 0 ? passages : [platform('The repository has no pull request template.')]
}
