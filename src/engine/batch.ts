import { type Candidate, canOnlyMeanNewWork, isExplicit, reasonToIgnore, workAskedFor } from '../domain/candidate.ts'
import type { ThreadId } from '../domain/ids.ts'
import { isKept } from '../domain/input.ts'
import { chatOf } from '../domain/subscription.ts'
import { endEval, runningEval } from '../store/queries/evals.ts'
import { inputsOfTrigger } from '../store/queries/inputs.ts'
import { hasQueued, insertQueued, nextQueued, type Queued } from '../store/queries/queued.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { accept } from './accept.ts'
import { candidateOf, dequeue } from './candidates.ts'
import type { Command } from './command.ts'
import { recordDecision } from './decisions.ts'
import { routeQueuedTo } from './route.ts'

/** Bounds what one Assessment is asked, however many Triggers wait. */
const MAX_BATCH = 20

export type QueuedCandidate = Candidate & { entry: Queued }

/** Decides at once what needs no model, and queues the rest. */
export async function triageSubmitted(c: Command): Promise<void> {
  for (const [threadId, candidates] of c.submitted) {
    c.submitted.delete(threadId)
    const idle = !c.paused && !(await hasQueued(c.db, threadId))
    if (idle && candidates.every((candidate) => reasonToIgnore(candidate, c.policy))) {
      for (const candidate of candidates) await ignore(c, candidate)
      continue
    }
    for (const candidate of candidates) await enqueue(c, candidate)
    // Behind other Triggers an Eval is already due, and only an explicit one changes how soon.
    if (idle || candidates.some(isExplicit)) await advance(c, threadId)
  }
}

async function ignore(c: Command, candidate: Candidate): Promise<void> {
  await recordDecision(c, 'ignore', [candidate], { reason: reasonToIgnore(candidate, c.policy) ?? '' })
}

/** One sender's requests in one chat share a lane and are evaluated in order, so that a later one can join the first. */
async function enqueue(c: Command, candidate: Candidate): Promise<void> {
  const { trigger, purpose } = candidate
  const [threadId] = trigger.threadIds
  const chat = purpose === 'work' && isExplicit(candidate) && chatOf(trigger)
  const lane = chat && trigger.actor.type === 'person' ? `${chat} ${trigger.actor.id}` : null
  const explicit = isExplicit(candidate) ? 1 : 0
  await insertQueued(c.db, { threadId, triggerId: trigger.id, purpose, explicit, lane, evalId: null, attempts: 0 })
  c.changed({ type: 'thread', id: threadId })
}

/** Moves a Thread's queue on, as far as that takes no model, and asks for an Eval of what is left. */
export async function advance(c: Command, threadId: ThreadId): Promise<void> {
  if (c.paused || (await runningEval(c.db, threadId))) return
  const batch = await decideWithoutModel(c, threadId)
  const urgent = batch.some((candidate) => isExplicit(candidate) && candidate.purpose === 'work')
  if (batch.length > 0) await c.enqueue({ kind: 'evaluate', key: threadId, urgent })
}

/** Ends the Thread's running Eval, if it has one, which uses up no attempt. */
export async function discardEval(c: Command, threadId: ThreadId, error: string): Promise<void> {
  const evaluation = await runningEval(c.db, threadId)
  if (evaluation) await endEval(c.db, evaluation, { state: 'discarded', error, endedAt: c.now })
}

/** Answers the next batch that needs an Assessment, which is empty when the queue is. */
export async function decideWithoutModel(c: Command, threadId: ThreadId): Promise<QueuedCandidate[]> {
  for (;;) {
    const entries = await nextQueued(c.db, threadId, MAX_BATCH)
    if (entries.length === 0) return []
    const batch = await candidatesOf(c, entries)
    const request = await findPlainRequest(c, batch)
    if (request) {
      await dequeue(c, request.entry)
      const reason = 'An explicit request that can only mean new work.'
      await routeQueuedTo(c, await accept(c, [request], workAskedFor(request.trigger), { reason }), threadId)
      continue
    }
    // Those that are not admitted wait too: if the Assessment accepts, they reach the new Ticket.
    if (batch.some((candidate) => needsAssessment(c, candidate))) return batch
    for (const candidate of batch) {
      await dequeue(c, candidate.entry)
      await ignore(c, candidate)
    }
  }
}

export function needsAssessment(c: Command, candidate: Candidate): boolean {
  return reasonToIgnore(candidate, c.policy) === undefined
}

async function findPlainRequest(c: Command, batch: QueuedCandidate[]): Promise<QueuedCandidate | undefined> {
  for (const candidate of batch.filter(canOnlyMeanNewWork)) {
    const { threadIds, refers } = candidate.trigger
    if ((await c.subscribers([...threadIds, ...refers])).length === 0) return candidate
  }
  return undefined
}

/** Puts queued Triggers through the Gate, and takes out those on which there is nothing left to decide. */
export async function candidatesOf(c: Command, entries: Queued[]): Promise<QueuedCandidate[]> {
  const batch: QueuedCandidate[] = []
  for (const entry of entries) {
    const trigger = await getTrigger(c.db, entry.triggerId)
    const inputs = await inputsOfTrigger(c.db, trigger.id)
    const candidate = { ...(await candidateOf(c, trigger, undefined, inputs)), purpose: entry.purpose, entry }
    const open =
      entry.purpose === 'work'
        ? !isKept(inputs)
        : isKept(inputs) &&
          candidate.situation.followUp &&
          isExplicit(candidate) &&
          !inputs.some((input) => input.founding)
    if (open && !batch.some((other) => other.trigger.id === trigger.id)) batch.push(candidate)
    else await dequeue(c, entry)
  }
  return batch
}
