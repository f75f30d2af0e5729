import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import envPaths from 'env-paths'
import { packageFile } from '../../support/package-files.ts'

/** npm leaves files with the names on the right out of a package, so they ship under those on the left. */
export const MANIFESTS = { 'manifest.json': 'package.json', 'lock.json': 'package-lock.json', npmrc: '.npmrc' }
export const SHIPPED_RUNTIME = packageFile('runtime/dsh')
export const SHIPPED_BRIDGE = join(SHIPPED_RUNTIME, 'bridge')

/** Where the pinned DeepSeek Harness is installed. A folder is named for its content and appears only when whole. */
export interface DshRuntime {
  packages: string
  /** Inside `packages`, to find them, yet not under node_modules, where Node would not run TypeScript. */
  bridge: string
}

function hashOf(folder: string, names: string[]): string {
  const hash = createHash('sha256')
  for (const name of names.toSorted()) hash.update(name).update(readFileSync(join(folder, name)))
  return hash.digest('hex').slice(0, 12)
}

export function cacheFolder(): string {
  return process.env.SUPERAGENT_CACHE_DIR ?? envPaths('dsh-superagent', { suffix: '' }).cache
}

export function dshRuntime(cache = cacheFolder()): DshRuntime {
  const packages = join(
    cache,
    `dsh-${process.platform}-${process.arch}-${hashOf(SHIPPED_RUNTIME, Object.keys(MANIFESTS))}`,
  )
  return { packages, bridge: join(packages, `bridge-${hashOf(SHIPPED_BRIDGE, readdirSync(SHIPPED_BRIDGE))}`) }
}
