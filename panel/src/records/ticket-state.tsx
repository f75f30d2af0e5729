import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleQuestionMark,
  CircleSlash,
  CircleX,
  Clock,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  type LucideIcon,
  ShieldAlert,
} from 'lucide-react'
import type { Ticket } from '../../../src/api/types.ts'
import type { Need, Outcome, Stage } from '../../../src/domain/ticket.ts'
import { Badge, type Tone } from '../components/badge.tsx'
import { needs, outcomes, stages } from '../language/terms.ts'

export const LOOKS: Record<Stage | Outcome, { icon: LucideIcon; tone: Tone }> = {
  'needs-person': { icon: CircleAlert, tone: 'amber' },
  queued: { icon: CircleDashed, tone: 'neutral' },
  working: { icon: CircleDot, tone: 'accent' },
  waiting: { icon: Clock, tone: 'neutral' },
  completed: { icon: CircleCheck, tone: 'green' },
  merged: { icon: GitMerge, tone: 'violet' },
  closed: { icon: GitPullRequestClosed, tone: 'neutral' },
  dropped: { icon: CircleMinus, tone: 'neutral' },
  stopped: { icon: CircleSlash, tone: 'neutral' },
}

const NEED_ICONS: Record<Need, LucideIcon> = {
  question: CircleQuestionMark,
  publish: ShieldAlert,
  turns: CirclePause,
  budget: CirclePause,
  undelivered: CircleX,
  unanswered: CircleAlert,
  review: GitPullRequest,
  blocked: CircleAlert,
  failed: CircleX,
}

export function needLook(need: Need): { icon: LucideIcon; tone: Tone } {
  return { icon: NEED_ICONS[need], tone: need === 'failed' || need === 'undelivered' ? 'red' : 'amber' }
}

export function stateOf({ stage, needs: need, outcome }: Ticket) {
  if (need) return { ...needLook(need), label: needs[need] }
  if (stage) return { ...LOOKS[stage], label: stages[stage] }
  const ended = outcome ?? 'completed'
  return { ...LOOKS[ended], label: outcomes[ended] }
}

export function TicketState({ ticket }: { ticket: Ticket }) {
  const { icon: Icon, tone, label } = stateOf(ticket)
  return (
    <Badge tone={tone}>
      <Icon />
      {label}
    </Badge>
  )
}
