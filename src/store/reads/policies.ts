import type { Policy } from '../../domain/policy.ts'
import type { Db } from '../store.ts'
import { beyond, mapPage, type Page, pageOf, type Paging, timeAndIdIn } from './paging.ts'

export type AdoptedPolicy = Policy & { version: string; adoptedAt: number }

function adoptedPolicyOf({ body, ...row }: { version: string; adoptedAt: number; body: string }): AdoptedPolicy {
  return { ...JSON.parse(body), ...row }
}

export async function findAdoptedPolicy(db: Db, version: string): Promise<AdoptedPolicy | undefined> {
  const row = await db.selectFrom('policies').selectAll().where('version', '=', version).executeTakeFirst()
  return row && adoptedPolicyOf(row)
}

/** The last adopted first. */
export async function listPolicies(db: Db, { limit, cursor }: Paging): Promise<Page<AdoptedPolicy>> {
  const rows = await db
    .selectFrom('policies')
    .selectAll()
    .where(beyond(['adoptedAt', 'version'], '<', timeAndIdIn(cursor)))
    .orderBy('adoptedAt', 'desc')
    .orderBy('version', 'desc')
    .limit(limit + 1)
    .execute()
  return mapPage(
    pageOf(rows, limit, (row) => [row.adoptedAt, row.version]),
    adoptedPolicyOf,
  )
}
