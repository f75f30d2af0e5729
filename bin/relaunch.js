// Runs on Node 20, so it is plain JavaScript and imports nothing from dist.
import { spawn, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'

const { platform, arch } = process
/** The version that the checkout is tested on. */
const VERSION = JSON.parse(readFileSync(new URL('../package.json', import.meta.url))).devDependencies.node.slice(1)
/** These hold the binary itself, where the package `node` fetches it with an install script. */
const PACKAGE = `${platform === 'darwin' && arch === 'arm64' ? 'node-bin' : 'node'}-${platform}-${arch}`

function install(binary) {
  const folder = dirname(dirname(binary))
  console.error(`This is Node ${process.versions.node}. Setting up Node ${VERSION} in ${folder}, once`)
  mkdirSync(dirname(binary), { recursive: true })
  const draft = mkdtempSync(join(folder, 'draft-'))
  try {
    // The flags override what an enclosing `npm install --global` or `npx` hands down in the environment.
    const flags = ['--prefix', draft, '--global=false', '--ignore-scripts', '--no-save', '--no-audit', '--no-fund']
    const npm = spawnSync('npm', ['install', `${PACKAGE}@${VERSION}`, ...flags], { cwd: draft, encoding: 'utf8' })
    if (npm.status !== 0) throw npm.error ?? new Error(npm.stderr.trim())
    const fetched = join(draft, 'node_modules', PACKAGE, 'bin', 'node')
    const trial = spawnSync(fetched, ['--version'], { encoding: 'utf8' })
    if (trial.status !== 0) throw new Error(`it does not run on this system (${trial.error?.message ?? trial.stderr})`)
    renameSync(fetched, binary)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

/** Stays as the parent, for a Node that cannot replace its own process. */
function supervise(binary, args) {
  // The child ends when this channel closes, so it goes with us even after kill -9.
  const env = { ...process.env, SUPERAGENT_END_WITH_PARENT: '1' }
  const child = spawn(binary, args, { env, stdio: ['inherit', 'inherit', 'inherit', 'ipc'] })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal))
  child.on('exit', (code, signal) => {
    if (!signal) process.exit(code)
    process.removeAllListeners(signal)
    process.kill(process.pid, signal)
  })
}

/** The path of a Node that is recent enough, which is installed if need be. */
export function newerNode() {
  const cache = process.env.SUPERAGENT_CACHE_DIR ?? envPaths('dsh-superagent', { suffix: '' }).cache
  const binary = resolve(cache, `${PACKAGE}-${VERSION}`, 'bin', 'node')
  try {
    if (!existsSync(binary)) install(binary)
  } catch (error) {
    console.error(`Error: Node ${VERSION} could not be set up: ${error.message}`)
    console.error(
      `Fix: Install Node 24 or later, or check that \`npm view ${PACKAGE}\` works with your registry and proxy`,
    )
    process.exit(1)
  }
  return binary
}

export function relaunch(binary, args) {
  if (process.execve) process.execve(binary, [binary, ...args], process.env)
  else supervise(binary, args)
}
