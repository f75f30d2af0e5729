import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { randomText } from '../support/random-text.ts'

/** A node is its state folder, since that is where its Tickets' directories are. The first name given stays. */
export function nodeName(stateDir: string, first = `${hostname()}-${randomText(4)}`): string {
  const file = join(stateDir, 'node')
  mkdirSync(stateDir, { recursive: true, mode: 0o700 })
  if (!existsSync(file)) writeFileSync(file, `${first}\n`)
  return readFileSync(file, 'utf8').trim()
}
