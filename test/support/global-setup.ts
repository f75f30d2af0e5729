import { setup } from '../../src/setup/setup.ts'
import { installSystemPackages, isOnPath } from '../../src/setup/system-packages.ts'
import { CHROMIUM_PACKAGE, findChromium } from './chromium.ts'
import { postgresFolder } from './postgres.ts'

const dialogue = { progress: console.log, confirm: async () => true }

function missing(path: string): string[] {
  const found = {
    postgresql: postgresFolder(),
    [CHROMIUM_PACKAGE]: findChromium(),
    'git-lfs': isOnPath('git-lfs', path),
    openssl: isOnPath('openssl', path),
  }
  return Object.entries(found).flatMap(([name, there]) => (there ? [] : name))
}

/** The tests run the real agent, sandbox, database and browser, so a fresh machine gets them first. */
export default async function installPrograms(): Promise<void> {
  const checks = await setup({ ...dialogue, trySandbox: false })
  for (const check of checks) if (!check.ok) throw new Error(`${check.detail}\n${check.fix}`)
  await installSystemPackages(dialogue, process.env.PATH, { subject: 'The tests need', missing })
}
