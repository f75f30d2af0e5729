import type { Decision } from '../../domain/decision.ts'
import { refusesSender } from '../../domain/gate.ts'
import type { ThreadId, TriggerId } from '../../domain/ids.ts'
import type { Trigger } from '../../domain/trigger.ts'
import { decisionOf } from '../queries/decisions.ts'
import { dispositionOf } from '../queries/disposition.ts'
import { inputsOfTrigger } from '../queries/inputs.ts'
import { getTrigger } from '../queries/triggers.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'
import { mapPage, type Page, pageOf, type Paging, seqIn } from './paging.ts'

export type DecisionFilter = { kind?: Tables['decisions']['listing'] } | { threadId: ThreadId }

/** Newest first. */
export async function listDecisions(
  db: Db,
  filter: DecisionFilter,
  { limit, cursor }: Paging,
): Promise<Page<Decision>> {
  const query = db
    .selectFrom('decisions')
    .select(['seq', 'body'])
    .where('seq', '<', seqIn(cursor))
    .orderBy('seq', 'desc')
    .limit(limit + 1)
  const ranges = () => {
    if ('threadId' in filter) return [query.where('threadId', '=', filter.threadId)]
    if (!filter.kind) return [query]
    const listings = filter.kind === 'ignore' ? (['ignore', 'would-accept'] as const) : [filter.kind]
    return listings.map((listing) => query.where('listing', '=', listing))
  }
  const rows = (await Promise.all(ranges().map((range) => range.execute()))).flat().sort((a, b) => b.seq - a.seq)
  return mapPage(
    pageOf(rows, limit, (row) => row.seq),
    decisionOf,
  )
}

/** Among the latest `limit`, those with a Trigger that has not been queued, decided or delivered since. */
export async function unavailableSince(db: Db, since: number, limit: number): Promise<Decision[]> {
  const standing: Decision[] = []
  for (const decision of (await listDecisions(db, { kind: 'unavailable' }, { limit })).items) {
    if (decision.at >= since && (await isLastWord(db, decision))) standing.push(decision)
  }
  return standing
}

async function isLastWord(db: Db, decision: Decision): Promise<boolean> {
  for (const { id } of decision.triggers) {
    const { state, decisionIds } = await dispositionOf(db, await getTrigger(db, id))
    if (state === 'queued' || decisionIds.at(-1) !== decision.id) continue
    if ((await inputsOfTrigger(db, id)).every((input) => input.createdAt <= decision.at)) return true
  }
  return false
}

/** The latest Triggers that addressed the agent from an unlisted sender whom the Gate did not admit, newest first. */
export async function latestRefused(db: Db, limit: number): Promise<Trigger[]> {
  const query = db.selectFrom('decisions').select('body').where('refused', 'is not', null)
  const decisions = (await query.orderBy('seq', 'desc').limit(limit).execute()).map(decisionOf)
  const refused = new Map<TriggerId, Trigger>()
  for (const cited of decisions.flatMap(({ triggers }) => triggers)) {
    const trigger = await getTrigger(db, cited.id)
    if (refusesSender(trigger, cited)) refused.set(trigger.id, trigger)
  }
  return [...refused.values()]
}
