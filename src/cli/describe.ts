import type { Actor, Ticket, WaitingTicket } from '../api/types.ts'
import { commandLine, type Options } from './options.ts'
import { cyan, dim, green, type Text, yellow } from './terminal/text.ts'

type Need = NonNullable<Ticket['needs']>

const NEEDS: Record<Need, string> = {
  question: 'needs an answer',
  publish: 'needs approval to push',
  turns: 'needs approval to go on',
  budget: 'over budget',
  undelivered: 'cannot go on',
  unanswered: 'gave no answer',
  review: 'needs review',
  blocked: 'blocked',
  failed: 'failed',
}

export function nameOf(actor: Actor | undefined): string {
  return !actor || actor.type === 'none' ? 'no sender' : actor.name
}

/** Its stage while it is open, and then its outcome. */
export function standing({ stage, needs, outcome }: Ticket): Text {
  if (needs) return yellow(NEEDS[needs])
  if (stage) return stage === 'working' ? cyan(stage) : stage
  return outcome === 'merged' || outcome === 'completed' ? green(outcome) : dim(outcome ?? 'ended')
}

/** What a Ticket that needs a person has to say to them. */
export function needText({ attentions, lastReport }: WaitingTicket): string {
  return attentions[0]?.text ?? lastReport?.summary ?? ''
}

/** What a person can do about a Ticket that needs one. */
export function remedy({ id, needs, pullRequests }: Ticket, options: Options): string | undefined {
  switch (needs) {
    case 'question':
      return commandLine(options, 'tell', id, 'ANSWER')
    case 'publish':
    case 'turns':
    case 'budget':
      return commandLine(options, 'approve', id)
    case 'undelivered':
    case 'unanswered':
    case 'blocked':
    case 'failed':
      return commandLine(options, 'retry', id)
    case 'review':
      return pullRequests.at(-1)?.url
    case null:
      return undefined
  }
}
