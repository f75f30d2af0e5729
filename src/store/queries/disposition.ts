import type { Input } from '../../domain/input.ts'
import type { Disposition, HandBack, Trigger } from '../../domain/trigger.ts'
import type { Db } from '../store.ts'
import { decisionsCiting } from './decisions.ts'
import { inputsOfTrigger } from './inputs.ts'

/** Derived from the queue, the Decisions and the Inputs, so that it cannot disagree with them. */
export async function dispositionOf(db: Db, trigger: Trigger): Promise<Disposition> {
  // The queue is read first: a Trigger only leaves it for a Decision or an Input, which are read afterwards.
  const queued = await db
    .selectFrom('queued')
    .select('id')
    .where('threadId', '=', trigger.threadIds[0])
    .where('triggerId', '=', trigger.id)
    .where('purpose', '=', 'work')
    .executeTakeFirst()
  const decisions = await decisionsCiting(db, trigger)
  const inputs = await inputsOfTrigger(db, trigger.id)
  return {
    state: queued ? 'queued' : decisions.length > 0 ? 'evaluated' : 'fanned-out',
    decisionIds: decisions.map((decision) => decision.id),
    ticketIds: inputs.map((input) => input.ticketId),
    handBacks: handBacksIn(inputs),
  }
}

export function handBacksIn(inputs: Input[]): HandBack[] {
  return inputs.flatMap(({ ticketId, handBackReason: reason }) => (reason === null ? [] : { ticketId, reason }))
}
