import type { Candidate } from '../domain/candidate.ts'
import { gate, situationOf } from '../domain/gate.ts'
import { type Input, isKept } from '../domain/input.ts'
import { owns, type Subscriber } from '../domain/subscription.ts'
import type { Trigger } from '../domain/trigger.ts'
import { handBacksIn } from '../store/queries/disposition.ts'
import { inputsOfTrigger, setInputState } from '../store/queries/inputs.ts'
import { deleteQueued, firstInLane, type Queued } from '../store/queries/queued.ts'
import { wasPushed } from '../store/queries/threads.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import type { Command } from './command.ts'

/** Puts a Trigger through the Gate as things stand now. */
export async function candidateOf(
  c: Command,
  trigger: Trigger,
  subscribers?: Subscriber[],
  inputs: Input[] = [],
): Promise<Candidate> {
  const owned = (subscribers ?? (await c.subscribers(trigger.threadIds))).some(owns)
  const pushed = trigger.actor.type !== 'person' && (await wasPushed(c.db, trigger.threadIds[0]))
  const situation = situationOf(trigger, { owned, pushed })
  const admission = gate(c.policy, trigger.actor, situation)
  return { trigger, situation, admission, purpose: 'work', handBacks: handBacksIn(inputs) }
}

/** Takes an owned message from its Ticket. Once no Ticket owns it any more, it goes to Eval. */
export async function release(c: Command, input: Input, reason: string): Promise<void> {
  if (input.content.kind !== 'trigger' || !input.owned || input.founding || input.state === 'handed-back') return
  await setInputState(c.db, input.id, 'handed-back', reason)
  const trigger = await getTrigger(c.db, input.content.triggerId)
  const inputs = await inputsOfTrigger(c.db, trigger.id)
  if (!isKept(inputs)) c.submit(await candidateOf(c, trigger, undefined, inputs))
}

/** Whoever was next in its lane may go now. */
export async function dequeue(c: Command, entry: Queued): Promise<void> {
  await deleteQueued(c.db, entry.id)
  c.changed({ type: 'thread', id: entry.threadId })
  const next = entry.lane === null ? undefined : await firstInLane(c.db, entry.lane)
  if (next) await c.enqueue({ kind: 'evaluate', key: next.threadId, urgent: true })
}
