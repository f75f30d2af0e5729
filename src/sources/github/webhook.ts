import { verify } from '@octokit/webhooks-methods'
import { z } from 'zod'
import { messageOf } from '../../domain/problem.ts'
import * as shapes from './api/shapes.ts'
import type { Connection } from './connection.ts'
import type { Intake } from './intake/intake.ts'
import { eventIds } from './names.ts'
import type { Poller } from './poll.ts'

const about = z.object({ repository: shapes.identity, action: z.string().optional() })
const numbered = z.object({ number: z.int() })
const sha = z.string()

const ofPull = about.extend({ pull_request: numbered }).transform((p) => ({ ...p, number: p.pull_request.number }))

interface Delivery {
  repository: shapes.Identity
  action?: string
  /** Of the conversation to read. */
  number?: number
  issue?: shapes.Issue
  comment?: shapes.Comment
  /** Of the commit that CI reported on. */
  sha?: string
}

/** By event; any other is ignored. */
const DELIVERIES = new Map<string, z.ZodType<Delivery>>([
  ['issues', about.extend({ issue: shapes.issue }).transform((p) => ({ ...p, number: p.issue.number }))],
  [
    'issue_comment',
    about.extend({ issue: shapes.issue, comment: shapes.comment }).transform((p) => ({ ...p, number: p.issue.number })),
  ],
  ['pull_request', ofPull],
  ['pull_request_review', ofPull],
  ['pull_request_review_comment', ofPull],
  [
    'check_run',
    about.extend({ check_run: z.object({ head_sha: sha }) }).transform((p) => ({ ...p, sha: p.check_run.head_sha })),
  ],
  [
    'workflow_run',
    about
      .extend({ workflow_run: z.object({ head_sha: sha }) })
      .transform((p) => ({ ...p, sha: p.workflow_run.head_sha })),
  ],
  ['status', about.extend({ sha })],
  ['push', about],
])

const answer = (status: number, message: string) => Response.json({ message }, { status })
const refuse = (status: number, code: string, message: string) =>
  Response.json({ error: { code, message } }, { status })

export async function receiveWebhook(
  connection: Connection,
  intake: Intake,
  poller: Poller | undefined,
  request: Request,
): Promise<Response> {
  const { options, host, repositories } = connection
  if (!options.webhookSecretEnv) return refuse(404, 'not_found', 'This Source has no `webhookSecretEnv`')
  const body = await request.text()
  const signature = request.headers.get('x-hub-signature-256')
  if (!body || !signature || !(await verify(host.secret(options.webhookSecretEnv), body, signature))) {
    return refuse(401, 'forbidden', `The signature does not fit the secret in ${options.webhookSecretEnv}`)
  }
  const event = request.headers.get('x-github-event')
  if (!event) return refuse(400, 'invalid', 'The header X-GitHub-Event is missing')
  const schema = DELIVERIES.get(event)
  if (!schema) return answer(202, `Ignored: ${event} is not listened to`)

  const parsed = schema.safeParse(payloadOf(body))
  if (!parsed.success) return refuse(400, 'invalid', `Not a payload of ${event}: ${z.prettifyError(parsed.error)}`)
  try {
    const name = await repositories.recognise(parsed.data.repository)
    if (!name) return answer(202, "Ignored: the repository is not among this Source's `repositories`")
    await deliver(parsed.data, name, intake, poller)
    return answer(202, 'Received')
  } catch (error) {
    host.log.warn({ event, error: messageOf(error) }, 'A webhook could not be taken in; polling will find its event')
    return refuse(503, 'unavailable', 'The event could not be taken in now; polling will find it')
  }
}

/** GitHub sends a form unless told otherwise. */
function payloadOf(body: string): unknown {
  try {
    return JSON.parse(body.startsWith('payload=') ? (new URLSearchParams(body).get('payload') ?? '') : body)
  } catch {
    return undefined
  }
}

async function deliver(delivery: Delivery, repository: string, intake: Intake, poller?: Poller): Promise<void> {
  const { action, number, issue, comment, sha } = delivery
  if (number === undefined) return poller?.commitChanged(repository, sha)
  const conversation = { repository, number }
  const message = action === 'created' ? comment : action === 'opened' ? issue : undefined
  // A payload may be put together late. One that shows no later change has the texts as they were written.
  if (issue && message && Math.max(issue.updated_at, message.updated_at) <= message.created_at) {
    const snapshot = { conversation, issue, comments: comment ? [comment] : [], events: [], reviews: [] }
    return intake.take(snapshot, comment ? eventIds.comment(comment.id) : eventIds.opened(conversation))
  }
  await intake.read(conversation)
  poller?.conversationChanged(conversation)
}
