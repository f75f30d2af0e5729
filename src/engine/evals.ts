import { type Answer, citedBy, founderOf, mayBeRepliedTo, objectionsTo } from '../domain/assessment.ts'
import type { Candidate } from '../domain/candidate.ts'
import { type Eval, MAX_EVAL_ATTEMPTS } from '../domain/decision.ts'
import type { EvalId, ThreadId, TicketId, TriggerId } from '../domain/ids.ts'
import { isKept } from '../domain/input.ts'
import type { Policy } from '../domain/policy.ts'
import { Refusal } from '../domain/problem.ts'
import { owns } from '../domain/subscription.ts'
import type { Ticket } from '../domain/ticket.ts'
import { endEval, findEval, insertEval } from '../store/queries/evals.ts'
import { inputsOfTrigger } from '../store/queries/inputs.ts'
import { firstInLane, queuedIn, queuedOn, updateQueued } from '../store/queries/queued.ts'
import { findTrigger } from '../store/queries/triggers.ts'
import { backoff } from '../support/backoff.ts'
import { accept, attach } from './accept.ts'
import {
  advance,
  candidatesOf,
  decideWithoutModel,
  discardEval,
  needsAssessment,
  type QueuedCandidate,
} from './batch.ts'
import { candidateOf, dequeue } from './candidates.ts'
import type { Command } from './command.ts'
import { type Cited, recordDecision } from './decisions.ts'
import { queueWrite } from './outbox.ts'
import { route, routeQueuedTo } from './route.ts'
import { stopTickets } from './stop.ts'
import { noteShown, type Shown } from './trust.ts'

export interface Batch {
  evalId: EvalId
  threadId: ThreadId
  policy: Policy
  /** Each needs an answer. Triggers that the Gate did not admit are not among them. */
  candidates: Candidate[]
}

/**
 * Starts an Eval, if the Thread's queue needs a model. Its effect never runs twice at once, so an Eval that is
 * still running was cut off by a crash: it is discarded, which uses up no attempt.
 */
export async function beginEval(c: Command, threadId: ThreadId): Promise<Batch | undefined> {
  await discardEval(c, threadId, 'It was cut off.')
  if (c.paused) return undefined
  const batch = await decideWithoutModel(c, threadId)
  if (batch.length === 0 || (await waitsInLane(c, batch))) return undefined

  const evalId = c.newId<EvalId>('e')
  const started = { id: evalId, threadId, policyVersion: c.policyVersion, startedAt: c.now, endedAt: null }
  await insertEval(c.db, { ...started, state: 'running', error: null, input: 0, cached: 0, output: 0 })
  const candidates = batch.filter((candidate) => needsAssessment(c, candidate))
  for (const { entry } of candidates) await updateQueued(c.db, entry.id, { evalId })
  c.changed({ type: 'thread', id: threadId })
  return { evalId, threadId, policy: c.policy, candidates }
}

/** Only the batch's first request waits, so the oldest of all is always free to go. */
async function waitsInLane(c: Command, batch: QueuedCandidate[]): Promise<boolean> {
  const entry = batch.find((candidate) => candidate.entry.lane !== null)?.entry
  if (!entry?.lane) return false
  return (await firstInLane(c.db, entry.lane))?.threadId !== entry.threadId
}

export type Decided = { status: 'decided' | 'discarded' } | { status: 'objected'; objections: string[] }

/** Checks an Assessment against the Gate and the Policy, and acts on all of it or none. */
export async function decide(c: Command, evalId: EvalId, answers: Answer[], shown?: Shown): Promise<Decided> {
  const evaluation = await findEval(c.db, evalId)
  // A change of Policy discards every running Eval, so this also refuses a Decision made under an old version.
  if (evaluation?.state !== 'running') return { status: 'discarded' }
  const { threadId } = evaluation
  const entries = await queuedIn(c.db, threadId, evalId)
  const candidates = (await candidatesOf(c, entries)).filter((candidate) => needsAssessment(c, candidate))
  if (candidates.length < entries.length) {
    await finish(c, evaluation, 'discarded', 'Its batch changed while it ran.')
    return { status: 'discarded' }
  }
  const objections = objectionsTo(answers, {
    policy: c.policy,
    candidates,
    tickets: await ticketsNamed(c, threadId, answers),
  })
  if (objections.length > 0) return { status: 'objected', objections }

  for (const { entry } of candidates) await dequeue(c, entry)
  const arrived: Ticket[] = []
  // Stops go first, and of those the latest, since it covers the messages before it.
  const rank = (answer: Answer) => (answer.action === 'stop' ? lastSeq(citedBy(answer, candidates)) : 0)
  for (const answer of answers.toSorted((a, b) => rank(b) - rank(a))) {
    const ticket = await act(c, evalId, answer, citedBy(answer, candidates) as Candidate[] as Cited)
    if (!ticket) continue
    arrived.push(ticket)
    if (answer.action !== 'accept') continue
    noteShown(c, ticket, { triggers: candidates.map(({ trigger }) => trigger), tickets: [] })
    if (shown) noteShown(c, ticket, shown)
  }
  for (const ticket of arrived) await routeQueuedTo(c, ticket, threadId)
  await finish(c, evaluation, 'decided', null)
  return { status: 'decided' }
}

function lastSeq(candidates: Candidate[]): number {
  return Math.max(...candidates.map(({ trigger }) => trigger.seq))
}

async function ticketsNamed(c: Command, threadId: ThreadId, answers: Answer[]) {
  const owners = (await c.subscribers([threadId])).filter(owns).map(({ ticket }) => ticket.id)
  const tickets = new Map<TicketId, { ticket: Ticket; ownsThread: boolean }>()
  for (const answer of answers) {
    for (const id of answer.action === 'stop' ? answer.tickets : answer.action === 'attach' ? [answer.ticket] : []) {
      const ticket = await c.findTicket(id)
      if (ticket) tickets.set(id, { ticket, ownsThread: owners.includes(id) })
    }
  }
  return tickets
}

/** Answers the Ticket that the Thread gained, if any. */
async function act(c: Command, evalId: EvalId, answer: Answer, cited: Cited): Promise<Ticket | undefined> {
  const grounds = { evalId, reason: answer.reason, rules: 'rules' in answer ? answer.rules : [] }
  switch (answer.action) {
    case 'accept':
      if (founderOf(cited)?.admission.strength === 'explicit' || c.policy.mode === 'auto')
        return accept(c, cited, answer, grounds)
      await recordDecision(c, 'ignore', cited, {
        ...grounds,
        wouldAccept: { title: answer.title, scope: answer.scope },
      })
      return undefined
    case 'attach': {
      const ticket = await c.ticket(answer.ticket)
      return (await attach(c, ticket, cited, answer.reason)) ? ticket : undefined
    }
    case 'stop':
      await stopTickets(c, cited, await Promise.all([...new Set(answer.tickets)].map((id) => c.ticket(id))), grounds)
      return undefined
    case 'ignore':
      await ignore(c, cited, grounds, answer.reply)
      return undefined
  }
}

/** A stop check that finds no stop is no Decision: the message stays with its Ticket. */
async function ignore(
  c: Command,
  cited: Cited,
  grounds: Parameters<typeof recordDecision>[3],
  reply?: string,
): Promise<void> {
  const [first, ...others] = cited.filter(({ purpose }) => purpose === 'work')
  if (!first) return
  await recordDecision(c, 'ignore', [first, ...others], grounds)
  const { channel, id } = (others.findLast(mayBeRepliedTo) ?? first).trigger
  if (!reply?.trim() || !channel) return
  await queueWrite(c, { channel, ticketId: null, triggerId: id, content: { type: 'message', text: reply } }, 'reply')
}

async function finish(c: Command, evaluation: Eval, state: Eval['state'], error: string | null): Promise<void> {
  await endEval(c.db, evaluation, { state, error, endedAt: c.now })
  await advance(c, evaluation.threadId)
}

/** Queues the batch again. The third failure is recorded as `unavailable`, which a person sees and can run again. */
export async function failEval(c: Command, evalId: EvalId, error: string): Promise<void> {
  const evaluation = await findEval(c.db, evalId)
  if (evaluation?.state !== 'running') return
  const { threadId } = evaluation
  let failures = 0
  for (const candidate of await candidatesOf(c, await queuedIn(c.db, threadId, evalId))) {
    const attempts = candidate.entry.attempts + 1
    if (attempts < MAX_EVAL_ATTEMPTS) {
      await updateQueued(c.db, candidate.entry.id, { attempts })
      failures = Math.max(failures, attempts)
    } else {
      await dequeue(c, candidate.entry)
      await recordDecision(c, 'unavailable', [candidate], { evalId, reason: error })
    }
  }
  if (failures === 0) return finish(c, evaluation, 'failed', error)
  await endEval(c.db, evaluation, { state: 'failed', error, endedAt: c.now })
  await c.enqueue({ kind: 'evaluate', key: threadId, runAt: c.now + backoff(failures, 2000, 10_000), urgent: true })
}

/** Sends a Trigger that founded no Ticket on its way again, under today's Policy. */
export async function evaluateAgain(c: Command, triggerId: TriggerId): Promise<void> {
  const trigger = await findTrigger(c.db, triggerId)
  if (!trigger) throw new Refusal('not_found', `There is no Trigger ${triggerId}`)
  if (trigger.expired) throw new Refusal('conflict', `${triggerId} is so old that its text is no longer kept`)
  const inputs = await inputsOfTrigger(c.db, triggerId)
  const founded = inputs.find((input) => input.founding)
  if (founded)
    throw new Refusal('conflict', `${triggerId} was accepted as ${founded.ticketId}, and makes only one Ticket`)
  if ((await queuedOn(c.db, trigger.threadIds[0])).some((entry) => entry.triggerId === triggerId)) return

  const subscribers = await c.subscribers(trigger.threadIds)
  const candidate = await candidateOf(c, trigger, subscribers, inputs)
  if (!isKept(inputs)) return route(c, candidate, subscribers, inputs)
  if (candidate.admission.strength === 'explicit') c.submit({ ...candidate, purpose: 'stop' })
}
