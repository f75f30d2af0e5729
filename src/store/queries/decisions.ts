import type { Decision } from '../../domain/decision.ts'
import { refusesSender } from '../../domain/gate.ts'
import type { DecisionId } from '../../domain/ids.ts'
import type { Trigger } from '../../domain/trigger.ts'
import { insertionInto } from '../compiled.ts'
import type { Db } from '../store.ts'

export function decisionOf(row: { body: string }): Decision {
  return JSON.parse(row.body)
}

const insertRow = insertionInto('decisions')
const insertCitation = insertionInto('citations')

export async function insertDecision(db: Db, decision: Decision, cited: Trigger[]): Promise<void> {
  const { id, threadId, at } = decision
  const listing = decision.wouldAccept ? 'would-accept' : decision.kind
  const refused = cited.some((trigger, index) => refusesSender(trigger, decision.triggers[index])) ? 1 : null
  await insertRow(db, { id, threadId, listing, refused, at, body: JSON.stringify(decision) })
  for (const { seq } of cited) await insertCitation(db, { triggerSeq: seq, decisionId: id })
}

export async function findDecision(db: Db, id: DecisionId): Promise<Decision | undefined> {
  const row = await db.selectFrom('decisions').select('body').where('id', '=', id).executeTakeFirst()
  return row && decisionOf(row)
}

/** Oldest first. */
export async function decisionsCiting(db: Db, trigger: Trigger): Promise<Decision[]> {
  const rows = await db
    .selectFrom('citations')
    .innerJoin('decisions', 'id', 'decisionId')
    .select('body')
    .where('triggerSeq', '=', trigger.seq)
    .orderBy('seq')
    .execute()
  return rows.map(decisionOf)
}
