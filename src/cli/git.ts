import { execa } from 'execa'
import { Fault } from '../domain/problem.ts'

/** In a URL, where it must not be shown. */
const CREDENTIAL = /\/\/[^/]*@/

/** What git says in the operator's own folder, or nothing when it fails. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const env = { GIT_TERMINAL_PROMPT: '0' }
  const { failed, stdout } = await execa('git', args, { cwd, env, stdin: 'ignore', timeout: 30_000, reject: false })
  return failed ? undefined : stdout
}

/** Throws a `Fault` unless git can read a repository with a commit there. */
export async function tryRepository(url: string): Promise<void> {
  const head = await askGit('.', 'ls-remote', '--', url, 'HEAD')
  const place = url.replace(CREDENTIAL, '//')
  if (head === undefined)
    throw new Fault(`git cannot read a repository at ${place}`, 'Give its top folder, or a URL that you can clone')
  if (head === '') throw new Fault(`${place} has no commit yet`, 'Make a first commit')
}

export async function originUrl(): Promise<string | undefined> {
  return (await askGit('.', 'remote', 'get-url', 'origin'))?.replace(CREDENTIAL, '//')
}
