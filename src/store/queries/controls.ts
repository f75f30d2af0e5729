import type { Policy } from '../../domain/policy.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'

const selectControls = compiledOnce((db) => db.selectFrom('controls').select(['policyVersion', 'paused']))

export async function readControls(db: Db): Promise<{ policyVersion: string | null; paused: boolean }> {
  const [row] = await selectControls(db, {})
  return { policyVersion: row?.policyVersion ?? null, paused: row?.paused === 1 }
}

export async function setPaused(db: Db, paused: boolean): Promise<void> {
  await db
    .updateTable('controls')
    .set({ paused: paused ? 1 : 0 })
    .execute()
}

export async function findPolicy(db: Db, version: string): Promise<Policy | undefined> {
  const row = await db.selectFrom('policies').select('body').where('version', '=', version).executeTakeFirst()
  return row && JSON.parse(row.body)
}

export async function putPolicyInForce(db: Db, version: string, policy: Policy, adoptedAt: number): Promise<void> {
  await db
    .insertInto('policies')
    .values({ version, body: JSON.stringify(policy), adoptedAt })
    .onConflict((conflict) => conflict.column('version').doUpdateSet({ adoptedAt }))
    .execute()
  await db.updateTable('controls').set({ policyVersion: version }).execute()
}
