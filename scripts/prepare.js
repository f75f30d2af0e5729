// npm's `prepare`: builds the package. It may run on Node 20, before any dependency is there.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs'
import { basename, join } from 'node:path'

const { env } = process
const local = { ...env, npm_config_global: 'false', npm_config_location: undefined, npm_config_prefix: undefined }
const npm = (...args) => execFileSync('npm', args, { env: local, stdio: 'inherit' })

/**
 * For `npm install --global GIT-URL`, npm means to install the dependencies in its temporary clone, but hands
 * `--global` down. That installs none, and puts a link to the clone in the package's place, over the dependencies
 * that were unpacked there. Answers with that place, when it is so.
 */
function wronglyLinked() {
  if (!basename(process.cwd()).startsWith('git-clone')) return undefined
  if (env.npm_config_global !== 'true' && env.npm_config_location !== 'global') return undefined
  const place = join(execFileSync('npm', ['root'], { encoding: 'utf8' }).trim(), env.npm_package_name)
  return existsSync(place) && realpathSync(place) === realpathSync('.') ? place : undefined
}

function mend(place) {
  unlinkSync(place)
  mkdirSync(place)
  // This runs `prepare` again, which then builds.
  npm('ci', '--include=dev')
  npm('prune', '--omit=dev', '--ignore-scripts')
  rmSync(join(place, 'node_modules'), { recursive: true, force: true })
  cpSync('node_modules', join(place, 'node_modules'), { recursive: true, verbatimSymlinks: true })
}

const place = wronglyLinked()
if (!place) npm('run', 'build')
// The install that makes the link calls this first. npm calls it again when that one is over, to pack the clone.
else if (!env._PACOTE_NO_PREPARE_) mend(place)
