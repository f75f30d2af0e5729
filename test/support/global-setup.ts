import { setup } from '../../src/setup/setup.ts'

/** The tests run the real agent in the real sandbox, so a fresh machine gets both first. */
export default async function installRuntime(): Promise<void> {
  const checks = await setup({ progress: console.log, confirm: async () => true, trySandbox: false })
  for (const check of checks) if (!check.ok) throw new Error(`${check.detail}\n${check.fix}`)
}
