import { type AssignmentId, threadParts } from '../domain/ids.ts'
import { Refusal } from '../domain/problem.ts'
import { isOpen, pullRequestOutcome, type Report, type Ticket } from '../domain/ticket.ts'
import { moveInputs } from '../store/queries/inputs.ts'
import { clearAttentions, raiseAttention } from './attention.ts'
import type { Command } from './command.ts'
import { answered, type Said, say } from './messages.ts'
import { type Conversation, conversationOf } from './outbox.ts'

/** A worker that used up its messages on replies can still say how the work ended. */
const REPORT_HEADROOM = 5

/** Answers what became of the Report's message, where it has one. */
export async function report(
  c: Command,
  id: AssignmentId,
  { status, summary, question }: Report,
): Promise<Said | undefined> {
  const { ticket } = await c.running(id)
  if (status === 'dropped' && ticket.pullRequests.some(isOpen)) {
    throw new Refusal(
      'conflict',
      'A pull request keeps this Ticket open. If there is nothing to do now, report `waiting`.',
    )
  }
  // Those who asked hear the first `ready`, even if the latest word came from somewhere else.
  const triggerId = status === 'ready' && !ticket.announced ? ticket.triggerId : ticket.lastRequest
  const where = await conversationOf(c, ticket, triggerId)
  const link = status === 'ready' && linkToShow(ticket, where, summary)
  const text = [isSpoken(ticket, status) && summary, link, question].filter(Boolean).join('\n\n')

  await c.record(ticket, { type: 'reported', status, summary, question })
  ticket.report = status
  if (status !== 'progress') {
    await moveInputs(c.db, ticket.id, ['taken'], 'read')
    await answered(c, ticket)
  }
  if (status === 'ready') becomeReady(ticket)
  if (status === 'dropped') ticket.ending = pullRequestOutcome(ticket) ?? ticket.ending ?? 'dropped'
  if (question || status === 'ready' || status === 'dropped')
    await clearAttentions(c, ticket, ({ kind }) => kind === 'question')
  if (status === 'dropped') await clearAttentions(c, ticket, ({ kind }) => kind === 'publish')
  if (question) await raiseAttention(c, ticket, 'question', question, { where })

  if (!text || !where.channel) return undefined
  return say(c, ticket, {
    channel: where.channel,
    triggerId: ticket.lastRequest,
    content: { type: 'message', text },
    headroom: REPORT_HEADROOM,
  })
}

/** The pull request's own platform shows it beside the conversation. Anywhere else, people need its address. */
function linkToShow(ticket: Ticket, { channel }: Conversation, summary: string): string | undefined {
  const url = ticket.pullRequests.findLast(isOpen)?.url
  const elsewhere = channel && threadParts(channel.threadId).source !== ticket.repository?.source
  return elsewhere && url && !summary.includes(url) ? url : undefined
}

function isSpoken(ticket: Ticket, status: Report['status']): boolean {
  switch (status) {
    case 'progress':
    case 'waiting':
      return false
    case 'ready':
    case 'blocked':
    case 'failed':
      return true
    case 'dropped':
      // On a resumed Ticket it only means that the message needed nothing, as thanks do.
      return ticket.mandate.strength === 'explicit' && ticket.mandate.sender.type === 'person' && ticket.ending === null
  }
}

function becomeReady(ticket: Ticket): void {
  ticket.announced = true
  ticket.inReview = true
  ticket.ending = ticket.pullRequests.some(isOpen) ? null : (pullRequestOutcome(ticket) ?? ticket.ending ?? 'completed')
}
