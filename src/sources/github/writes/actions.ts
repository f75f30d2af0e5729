import { z } from 'zod'
import type { WriteResult } from '../../../domain/write.ts'
import { WriteRejected } from '../../contract.ts'
import { queries } from '../api/queries.ts'
import * as shapes from '../api/shapes.ts'
import { bodiesOf, harmless, harmlessTitle, signed } from '../markdown/outgoing.ts'
import { eventIds, issuePath, pullPath } from '../names.ts'
import { fetchReviewThreads } from '../review-threads.ts'
import type { Attempt } from './attempt.ts'
import { writeComments } from './comments.ts'

export const inlineRemark = z.strictObject({
  path: z.string().min(1),
  line: z.int().positive().describe('A line that the diff shows; the last one of a range'),
  startLine: z.int().positive().optional().describe('The first line of a range'),
  side: z.enum(['new', 'old']).default('new').describe('`old` for a removed line'),
  body: z.string().min(1).max(20_000),
})

const place = z.object({ repository: z.string(), number: z.int(), root: z.number().optional() })
const labels = z.array(z.string())

/** What the worker's tools queue. */
const action = z.discriminatedUnion('do', [
  z.object({ do: z.literal('review'), place, summary: z.string(), comments: z.array(inlineRemark) }),
  z.object({ do: z.literal('resolve'), place }),
  z.object({ do: z.literal('label'), place, labels }),
  z.object({ do: z.literal('file'), repository: z.string(), title: z.string(), body: z.string(), labels }),
])
export type Action = z.infer<typeof action>

export async function writeAction(attempt: Attempt, input: unknown): Promise<WriteResult> {
  const asked = action.parse(input)
  switch (asked.do) {
    case 'review':
      return review(attempt, asked)
    case 'file':
      return file(attempt, asked)
    case 'label':
      await attempt.send('POST', `${issuePath(asked.place)}/labels`, { labels: asked.labels })
      return {}
    case 'resolve': {
      const thread = (await fetchReviewThreads(attempt.connection.api, asked.place)).get(asked.place.root)
      if (!thread) throw new WriteRejected('The review thread no longer exists')
      if (!thread.isResolved) await attempt.mutate(asked.place.repository, queries.resolve, thread.id)
      return {}
    }
  }
}

/** Always a plain comment: the agent neither approves nor blocks. */
async function review(attempt: Attempt, asked: Action & { do: 'review' }): Promise<WriteResult> {
  const { key } = attempt.write
  const path = `${pullPath(asked.place)}/reviews`
  const [body, ...overflow] = bodiesOf(harmless(asked.summary), key)
  const comments = asked.comments.map(({ path, line, startLine = line, ...remark }) => {
    const side = remark.side === 'old' ? 'LEFT' : 'RIGHT'
    const range = startLine < line ? { start_line: startLine, start_side: side } : {}
    return { path, line, side, ...range, body: signed(harmless(remark.body), key) }
  })
  const written = await attempt.earlier(`${path}?per_page=100`, shapes.reviews)
  const posted = written.get(key) ?? (await attempt.create(path, { event: 'COMMENT', body, comments }, shapes.review))
  await writeComments(attempt, asked.place, overflow)
  return { externalId: eventIds.review(posted.id), url: posted.html_url }
}

async function file(attempt: Attempt, asked: Action & { do: 'file' }): Promise<WriteResult> {
  const { key } = attempt.write
  const { repository, labels } = asked
  const path = `/repos/${repository}/issues`
  const [body, ...overflow] = bodiesOf(harmless(asked.body), key)
  const creator = encodeURIComponent((await attempt.connection.account.self()).login)
  const mine = `${path}?state=all&per_page=100&creator=${creator}&since=${attempt.since}`
  const written = await attempt.earlier(mine, shapes.issues)
  const fields = { title: harmlessTitle(asked.title), body, labels }
  const issue = written.get(key) ?? (await attempt.create(path, fields, shapes.issue))
  const conversation = { repository, number: issue.number }
  await writeComments(attempt, conversation, overflow)
  return { externalId: eventIds.opened(conversation), url: issue.html_url }
}
