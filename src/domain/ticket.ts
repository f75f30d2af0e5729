import type { AssignmentId, DecisionId, ThreadId, TicketId, TriggerId } from './ids.ts'
import type { Mandate, MandateStatus } from './mandate.ts'
import type { Language } from './notices.ts'
import { type Actor, type PullRequestState, type RepositoryRef, sameSender } from './trigger.ts'

export const OUTCOMES = ['completed', 'merged', 'closed', 'dropped', 'stopped'] as const
export const STAGES = ['needs-person', 'queued', 'working', 'waiting'] as const
export const REPORT_STATUSES = ['progress', 'waiting', 'ready', 'blocked', 'failed', 'dropped'] as const

export type Outcome = (typeof OUTCOMES)[number]
export type Stage = (typeof STAGES)[number]
export type ReportStatus = (typeof REPORT_STATUSES)[number]

export interface Report {
  status: ReportStatus
  summary: string
  question?: string
}

export type AttentionKind =
  /** The structured question of a Report. */
  | 'question'
  /** `publish` is held, as a stranger's words reached the worker. */
  | 'publish'
  /** Too many turns in a row with no word from someone of explicit Strength. */
  | 'turns'
  | 'budget'
  /** The worker cannot be started or kept running, or its pull request was refused. */
  | 'undelivered'
  /** A person's request got no answer and no Report. */
  | 'unanswered'

export interface Attention {
  id: number
  ticketId: TicketId
  kind: AttentionKind
  text: string
  /** Where it was asked. */
  threadId: ThreadId
  createdAt: number
  /** When it clears by itself: a day's budget is renewed at midnight UTC. */
  expiresAt: number | null
  clearedAt: number | null
}

/** What a Ticket at the stage `needs-person` needs one for. */
export type Need = AttentionKind | 'review' | 'blocked' | 'failed'

export interface PullRequest {
  branch: string
  /** `opening`: pushed, and its write not yet sent. */
  state: PullRequestState | 'opening'
  /** When the state was learned, as events may come out of order. */
  at: number
  threadId?: ThreadId
  url?: string
}

export interface Ticket {
  id: TicketId
  title: string
  state: 'open' | 'ended'
  stage: Stage | null
  needs: Need | null
  outcome: Outcome | null
  /** The outcome that it ends with, once no turn is running and nothing from or for a person is left. */
  ending: Outcome | null
  readonly mandate: Mandate
  mandateStatus: MandateStatus
  /** The Thread it started from, and the Trigger that founded it. */
  threadId: ThreadId
  triggerId: TriggerId
  decisionIds: DecisionId[]
  /** Of the host's own messages to people. */
  language: Language

  repository: RepositoryRef | null
  /** The only branch that it may push to. */
  branch: string
  /** The repository that holds `branch`, when that is a fork. */
  headRepository: string | null
  /** The latest commits that it pushed to `branch`, newest last. */
  heads: string[]
  pullRequests: PullRequest[]

  /** The last Report of the current or latest turn. */
  report: ReportStatus | null
  /** `ready` was reported and nothing published since. */
  inReview: boolean
  /** Those who asked have heard `ready`. */
  announced: boolean
  /** The latest request that the worker took in: answers go where it was written. */
  lastRequest: TriggerId
  owes: 'nothing' | 'answer' | 'answer-after-prompt'

  /** Text written before this time was vouched for by a request or an approval. */
  vouchedAt: number
  /** When the latest stranger's text that reached the worker was written. */
  strangerAt: number | null
  turns: number
  unattendedTurns: number
  /** When weaker people's messages last got a turn. */
  slowTurnAt: number | null
  /** The wake-up already scheduled, so that a flood schedules one. */
  wakeAt: number | null
  /** Assignments in a row whose agent died or stalled. */
  crashes: number
  /** The token total up to which a person let it go on past a budget. */
  allowance: number

  /** It gets a new id on moving to another directory, which the checkpoint lacks until the next one is made. */
  session: { id: string; agent: string; idInCheckpoint?: string } | null
  /** The node that has its directory. */
  node: string | null
  createdAt: number
  updatedAt: number
  endedAt: number | null
}

export interface Assignment {
  id: AssignmentId
  ticketId: TicketId
  state: 'pending' | 'running' | 'ended'
  /** People's follow-ups get a slot ahead of new launches. */
  followUp: boolean
  node: string | null
  createdAt: number
  startedAt: number | null
  endedAt: number | null
  /** Why it ended. */
  cause: string | null
}

export function mandateStands(ticket: Ticket): boolean {
  return ticket.mandateStatus === 'standing'
}

export function askedFor(sender: { source: string; actor: Actor }, { mandate }: Ticket): boolean {
  return sameSender(sender, { source: mandate.received.source, actor: mandate.sender })
}

export function isOpen(pullRequest: PullRequest): boolean {
  return pullRequest.state === 'open' || pullRequest.state === 'opening'
}

/** The outcome that its pull requests give a Ticket, once it has some and none is open. */
export function pullRequestOutcome({ pullRequests }: Ticket): Outcome | null {
  if (pullRequests.length === 0 || pullRequests.some(isOpen)) return null
  return pullRequests.some(({ state }) => state === 'merged') ? 'merged' : 'closed'
}

/** Platforms give whole seconds, so text from the request's own second counts as later. */
export function publishHeld(ticket: Ticket): boolean {
  return ticket.strangerAt !== null && ticket.strangerAt >= ticket.vouchedAt
}

const LONGEST_SLUG = 40

/** Only ASCII letters and digits of the title are kept, so that anyone's text makes a valid ref. */
export function branchName(ticket: Pick<Ticket, 'id' | 'title' | 'pullRequests'>): string {
  const words = ticket.title.toLowerCase().match(/[a-z0-9]+/g) ?? []
  const slug = words.join('-').slice(0, LONGEST_SLUG).replace(/-$/, '')
  const round = ticket.pullRequests.length > 0 ? String(ticket.pullRequests.length + 1) : ''
  return `agent/${[slug, ticket.id, round].filter(Boolean).join('-')}`
}
