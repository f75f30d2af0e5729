import type { Context } from '../context.ts'
import type { Problem } from '../domain/problem.ts'
import type { Attention, AttentionKind } from '../domain/ticket.ts'
import { findTicket } from '../store/queries/tickets.ts'

/** What the operator is told. This is also the body of the webhook. */
export type Alert = { id: string; text: string } & (
  | { type: 'problem'; problem: Problem }
  | { type: 'attention'; attention: Attention }
)

const LONGEST_QUOTE = 500

const NEEDS: Record<AttentionKind, string> = {
  question: 'waits for an answer',
  publish: 'waits for approval to push',
  turns: 'waits for approval to go on',
  budget: 'has used up its budget',
  undelivered: 'cannot go on',
  unanswered: 'left a request unanswered',
}

/** Others' words, as one span of code: they can mention nobody and link nowhere. */
function quoted(text: string): string {
  const line = text.slice(0, LONGEST_QUOTE).toWellFormed().replace(/\s+/g, ' ').trim()
  return `\`${line.replaceAll('`', "'").replaceAll('<', '‹')}${text.length > LONGEST_QUOTE ? '…' : ''}\``
}

export function problemAlert(problem: Problem): Alert {
  const text = `dsh-superagent has a problem: ${quoted(problem.message)}\n\nFix: ${problem.fix}`
  return { id: `problem ${problem.key} ${problem.since}`, type: 'problem', text, problem }
}

export async function attentionAlert({ store, config }: Context, attention: Attention): Promise<Alert> {
  const { ticketId, kind } = attention
  const title = (await findTicket(store.db, ticketId))?.title ?? ''
  const { publicUrl } = config().server
  const where = publicUrl ? new URL(`/tickets/${ticketId}`, publicUrl).href : `\`dsh-superagent show ${ticketId}\``
  const text = `${quoted(title)} ${NEEDS[kind]}: ${quoted(attention.text)}\n\n${where}`
  return { id: `attention ${attention.id}`, type: 'attention', text, attention }
}
