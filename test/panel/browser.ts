import { existsSync, globSync, statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { type Browser, chromium } from 'playwright-core'
import { packageFile } from '../../src/support/package-files.ts'

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome']
/** The browser is to talk to the service under test and to nothing else. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
]

function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return (
    process.env.CHROMIUM ?? PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  )
}

async function installChromium(): Promise<string> {
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', '-n']
  const run = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' }, reject: false })
  // Another test may be installing something at this moment.
  const apt = [...sudo, 'apt-get', '-o', 'DPkg::Lock::Timeout=240']
  await run`${apt} update`
  const { message } = await run`${apt} install -y --no-install-recommends chromium`
  const found = findChromium()
  if (!found) throw new Error(`Install Chromium, or set CHROMIUM to its path. Installing it failed: ${message}`)
  return found
}

async function buildPanelIfStale(): Promise<void> {
  const changedAt = (file: string) => statSync(packageFile(file), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const cwd = packageFile('.')
  const builtAt = changedAt('dist/panel/index.html')
  if (globSync(['panel/**', 'package-lock.json'], { cwd }).every((file) => changedAt(file) < builtAt)) return
  // Under a test runner's NODE_ENV, the build would hold React's development code.
  await execa({ cwd, preferLocal: true, env: { NODE_ENV: 'production' } })`vite build panel`
}

/** The system's Chromium, with the panel built from the sources as they are. */
export async function launchBrowser(): Promise<Browser> {
  await buildPanelIfStale()
  return chromium.launch({ executablePath: findChromium() ?? (await installChromium()), args: QUIET })
}
