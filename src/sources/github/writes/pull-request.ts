import { z } from 'zod'
import type { WriteContent, WriteResult } from '../../../domain/write.ts'
import { WriteRejected } from '../../contract.ts'
import type { Agent } from '../account.ts'
import { isDenial } from '../api/errors.ts'
import { queries } from '../api/queries.ts'
import * as shapes from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { threadOf } from '../events.ts'
import { bodiesOf, closingOnly, harmless, harmlessTitle } from '../markdown/outgoing.ts'
import { eventIds, keyOf, ownerOf, parseKey, parseReference, sameName } from '../names.ts'
import type { Attempt } from './attempt.ts'
import { writeComments } from './comments.ts'

type Content = Extract<WriteContent, { type: 'pull-request' }>

const end = z.object({ ref: z.string(), sha: z.string() })
const pull = shapes.issue.extend({
  draft: z.boolean().default(false),
  merged_at: z.string().nullish(),
  head: end,
  base: end,
})
const pulls = z.array(pull)
type Pull = z.infer<typeof pull>

/** Opens the branch's pull request, or finds it. Only one that the agent opened is brought up to date. */
export async function writePullRequest(attempt: Attempt, content: Content): Promise<WriteResult> {
  const { connection, write } = attempt
  const { api, account } = connection
  const { repository, branch } = content
  const agent = await account.agent()
  // The owner in `head` is not redirected after a transfer, as a path is.
  const home = await api.get(`/repos/${repository}`, shapes.repository)
  const fork = sameName(content.headRepository, repository) ? undefined : content.headRepository
  const head = `${ownerOf(fork ?? home.full_name)}:${branch}`
  const all = await api.list(
    `/repos/${repository}/pulls?state=all&per_page=100&head=${encodeURIComponent(head)}`,
    pulls,
  )
  const ofBranch = all.filter((candidate) => candidate.head.ref === branch)
  const found = ofBranch.find(({ state }) => state === 'open') ?? endedMeanwhile(ofBranch, content, agent)

  const { title, text } = describe(connection, content)
  const [body, ...overflow] = bodiesOf(text, write.key)
  const issue =
    found ?? (await open(attempt, content, { head, title, body, base: content.base ?? home.default_branch }))
  const conversation = { repository, number: issue.number }
  if (!found || (found.state === 'open' && agent.wrote(found.user, found.body))) {
    if (found) await update(attempt, content, found, { title, body })
    await writeComments(attempt, conversation, overflow)
  }
  return {
    externalId: eventIds.opened(conversation),
    url: issue.html_url,
    thread: threadOf({ conversation, issue }),
    address: {},
  }
}

/** A Ticket's branch has one pull request, so none is opened after that one was merged or closed. */
function endedMeanwhile(ofBranch: Pull[], { repository, origin, head }: Content, agent: Agent): Pull | undefined {
  const reached = ofBranch.find((candidate) => candidate.head.sha === head)
  const missed = ofBranch.find(
    ({ user, body, number }) => agent.wrote(user, body) || origin?.key === keyOf({ repository, number }),
  )
  if (reached || !missed) return reached
  const ending = missed.merged_at ? 'merged' : 'closed'
  throw new WriteRejected(
    `#${missed.number} was ${ending} before this push reached it; publish again to open a new one`,
  )
}

/** Only the issue that asked for the work may be closed by the merge, and only if the worker says so. */
function describe(
  { host, site }: Connection,
  { title, body, origin, repository }: Content,
): { title: string; text: string } {
  const from = origin?.source === host.name ? parseKey(origin.key) : undefined
  // A chat, or another repository, may be private where this one is not.
  const asked = sameName(from?.repository, repository) ? from?.number : undefined
  const isOrigin = (reference: string) => {
    const place = parseReference(reference, site, repository)
    return sameName(place?.repository, repository) && place?.number === asked
  }
  const text = closingOnly(harmless(body), isOrigin)
  return { title: harmlessTitle(title, isOrigin), text: asked ? `${text}\n\nRequested in #${asked}.` : text }
}

async function open(attempt: Attempt, { repository, draft }: Content, fields: object): Promise<Pull> {
  try {
    return await attempt.create(`/repos/${repository}/pulls`, { ...fields, draft }, pull)
  } catch (error) {
    if (!isDenial(error, 422) || !/already exists/.test(error.reason)) throw error
    throw new Error("GitHub has the branch's pull request, and does not list it yet", { cause: error })
  }
}

async function update(attempt: Attempt, content: Content, found: Pull, text: { title: string; body: string }) {
  const { repository, draft, base = found.base.ref } = content
  if (text.title !== found.title || text.body !== found.body || base !== found.base.ref) {
    const fields = base === found.base.ref ? text : { ...text, base }
    await attempt.send('PATCH', `/repos/${repository}/pulls/${found.number}`, fields)
  }
  if (draft !== found.draft)
    await attempt.mutate(repository, draft ? queries.markDraft : queries.markReady, found.node_id)
}
