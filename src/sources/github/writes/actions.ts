import { z } from 'zod'
import type { WriteResult } from '../../../domain/write.ts'
import { type OutgoingWrite, WriteRejected } from '../../contract.ts'
import { queries } from '../api/queries.ts'
import * as shapes from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { bodiesOf, harmless, harmlessTitle, signed } from '../markdown/outgoing.ts'
import { eventIds, issuePath, pullPath } from '../names.ts'
import { fetchReviewThreads } from '../review-threads.ts'
import { sinceOf, writeComments, writtenBefore } from './comments.ts'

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

export async function writeAction(connection: Connection, input: unknown, write: OutgoingWrite): Promise<WriteResult> {
  const { api } = connection
  const asked = action.parse(input)
  switch (asked.do) {
    case 'review':
      return review(connection, asked, write)
    case 'file':
      return file(connection, asked, write)
    case 'label':
      await api.send('POST', `${issuePath(asked.place)}/labels`, { labels: asked.labels }, z.unknown())
      return {}
    case 'resolve': {
      const thread = (await fetchReviewThreads(api, asked.place)).get(asked.place.root)
      if (!thread) throw new WriteRejected('The review thread no longer exists')
      if (!thread.isResolved) await api.graphql(asked.place.repository, queries.resolve, { id: thread.id }, z.unknown())
      return {}
    }
  }
}

/** Always a plain comment: the agent neither approves nor blocks. */
async function review(
  connection: Connection,
  asked: Action & { do: 'review' },
  write: OutgoingWrite,
): Promise<WriteResult> {
  const path = `${pullPath(asked.place)}/reviews`
  const [body, ...overflow] = bodiesOf(harmless(asked.summary), write.key)
  const comments = asked.comments.map(({ path, line, startLine = line, ...remark }) => {
    const side = remark.side === 'old' ? 'LEFT' : 'RIGHT'
    const range = startLine < line ? { start_line: startLine, start_side: side } : {}
    return { path, line, side, ...range, body: signed(harmless(remark.body), write.key) }
  })
  const written = await writtenBefore(connection, write, `${path}?per_page=100`, shapes.reviews)
  const posted =
    written.get(write.key) ??
    (await connection.api.send('POST', path, { event: 'COMMENT', body, comments }, shapes.review))
  await writeComments(connection, asked.place, overflow, write)
  return { externalId: eventIds.review(posted.id), url: posted.html_url }
}

async function file(
  connection: Connection,
  asked: Action & { do: 'file' },
  write: OutgoingWrite,
): Promise<WriteResult> {
  const { repository, labels } = asked
  const path = `/repos/${repository}/issues`
  const [body, ...overflow] = bodiesOf(harmless(asked.body), write.key)
  const creator = encodeURIComponent((await connection.account.self()).login)
  const mine = `${path}?state=all&per_page=100&creator=${creator}&since=${sinceOf(write)}`
  const written = await writtenBefore(connection, write, mine, shapes.issues)
  const fields = { title: harmlessTitle(asked.title), body, labels }
  const issue = written.get(write.key) ?? (await connection.api.send('POST', path, fields, shapes.issue))
  const conversation = { repository, number: issue.number }
  await writeComments(connection, conversation, overflow, write)
  return { externalId: eventIds.opened(conversation), url: issue.html_url }
}
