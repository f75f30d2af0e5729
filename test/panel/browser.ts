import { globSync, statSync } from 'node:fs'
import { execa } from 'execa'
import { type Browser, chromium } from 'playwright-core'
import { packageFile } from '../../src/support/package-files.ts'
import { findChromium } from '../support/chromium.ts'

/** The browser is to talk to the service under test and to nothing else. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
]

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
  return chromium.launch({ executablePath: findChromium(), args: QUIET })
}
