import { existsSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** Opens a page three times as fast as the whole browser. */
const SHELL = 'chromium-headless-shell'
const PROGRAMS = [SHELL, 'chromium', 'chromium-browser', 'google-chrome']

const onDebian = existsSync('/etc/debian_version') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))
export const CHROMIUM_PACKAGE = onDebian ? SHELL : 'chromium'

/** CHROMIUM names one that is elsewhere. */
export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return (
    process.env.CHROMIUM ?? PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  )
}
