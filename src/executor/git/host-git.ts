import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import type { Remote } from '../../sources/contract.ts'
import { tailOf } from '../sandbox/outcome.ts'
import { routeTo } from './route.ts'

/** The name by which a command refers to the `remote` of its options. */
export const UPSTREAM = 'upstream'

const LONGEST_RUN_MS = 30 * 60_000
/** Of git's own variables, only those that say how to reach a server are the operator's to set. */
const INHERITED = /^(?!GIT_)|^GIT_(?:SSH|SSL|PROXY|ASKPASS|EXEC_PATH|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM))/

const BOUNDED_GIT = 'ulimit -d 524288; ulimit -t 300; exec git -c core.bigFileThreshold=16m -c pack.threads=1 "$@"'

const SETTINGS = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.quotePath': 'false',
  'maintenance.auto': 'false',
  'gc.autoDetach': 'false',
  // Ticket directories borrow objects that no ref of the mirror may reach any more.
  'gc.pruneExpire': 'never',
  'http.lowSpeedLimit': '1',
  'http.lowSpeedTime': '120',
  'lfs.locksverify': 'false',
}

export interface GitOptions {
  remote?: Remote
  input?: string
  signal?: AbortSignal
  /** It unpacks or compares a worker's objects, of which a few bytes can stand for gigabytes. */
  bounded?: boolean
}

export class GitFailure extends Error {}

export const isHttp = (url: string) => /^https?:\/\//i.test(url)
export const isLocal = (url: string) => url.startsWith('/') || url.startsWith('file://')

/** Arguments show in the process list and files outlive the command, so a remote is given by environment alone. */
function environmentFor(remote: Remote | undefined): NodeJS.ProcessEnv {
  const settings = Object.entries(SETTINGS)
  if (remote) settings.push([`remote.${UPSTREAM}.url`, remote.url])
  if (remote?.authorization && isHttp(remote.url)) {
    // Not for the whole host: LFS storage there has a credential of its own, and refuses a request with two.
    const header = `http.${remote.url}.extraHeader`
    settings.push([header, ''], [header, `Authorization: ${remote.authorization}`], ['credential.helper', ''])
  }
  return Object.fromEntries([
    ...Object.entries(process.env).filter(([name]) => INHERITED.test(name)),
    ...Object.entries({ LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_CONFIG_COUNT: String(settings.length) }),
    ...settings.flatMap(([key, value], i) => [
      [`GIT_CONFIG_KEY_${i}`, key],
      [`GIT_CONFIG_VALUE_${i}`, value],
    ]),
  ])
}

/** Runs the host's git in a bare repository that no worker can write to. `read` may stop early, which ends git. */
export async function readGit<Result>(
  repository: string,
  args: string[],
  { remote, input, signal, bounded }: GitOptions,
  read: (output: Readable) => Promise<Result>,
): Promise<Result> {
  const env = { ...environmentFor(remote), ...(remote && routeTo(remote.url, repository)), GIT_DIR: repository }
  // Detached, it has no terminal on which ssh could ask for a passphrase.
  const options = { cwd: repository, env, signal, timeout: LONGEST_RUN_MS, detached: true }
  const child = bounded ? spawn('sh', ['-c', BOUNDED_GIT, 'sh', ...args], options) : spawn('git', args, options)
  const stderr = tailOf(child.stderr, 2000)
  child.stdin.on('error', () => {}).end(input)
  const reading = read(child.stdout).finally(() => child.stdout.readableEnded || child.kill())
  const [result, [code]] = await Promise.all([reading, once(child, 'close')])
  if (code === 0 || !child.stdout.readableEnded) return result
  throw new GitFailure(`git ${args[0]} failed: ${stderr().trim() || `exit code ${code}`}`)
}

export async function git(repository: string, args: string[], options: GitOptions = {}): Promise<string> {
  return (await readGit(repository, args, options, text)).trimEnd()
}

/** For a command whose failure is an answer: no such ref, no match, not an ancestor. */
export function tryGit(repository: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(repository, args, options).catch((error) =>
    error instanceof GitFailure ? undefined : Promise.reject(error),
  )
}

export function commitAt(repository: string, name: string): Promise<string | undefined> {
  return tryGit(repository, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`])
}

export async function contains(repository: string, commit: string, ancestor: string): Promise<boolean> {
  return (await tryGit(repository, ['merge-base', '--is-ancestor', ancestor, commit])) !== undefined
}

export const lines = (output: string | undefined) => (output ?? '').split(/[\n\0]/).filter(Boolean)
