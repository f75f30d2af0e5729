import { mapPage } from '../../store/reads/paging.ts'
import { findAdoptedPolicy, listPolicies } from '../../store/reads/policies.ts'
import { found, type Handlers, type Served } from '../handler.ts'

export function policyHandlers({ store: { db }, engine, lists }: Served) {
  const versionInForce = async () => (await engine.controls()).policyVersion

  async function policy(version: string) {
    const adopted = found(await findAdoptedPolicy(db, version), `Policy version ${version}`)
    return { ...adopted, inForce: version === (await versionInForce()) }
  }

  return {
    'GET /api/policy': async () => policy(await versionInForce()),
    'GET /api/policy/versions/{version}': ({ params }) => policy(params.version),

    async 'GET /api/policy/versions'({ query }) {
      const inForce = await versionInForce()
      return mapPage(await listPolicies(db, query), (each) => ({
        ...each,
        rules: each.rules.length,
        inForce: each.version === inForce,
      }))
    },

    'POST /api/policy/sync': () => lists.sync(),
  } satisfies Partial<Handlers>
}
