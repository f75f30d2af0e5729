import { execa } from 'execa'

/** What git says in the operator's own folder, or nothing when it fails. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const env = { GIT_TERMINAL_PROMPT: '0' }
  const { failed, stdout } = await execa('git', args, { cwd, env, stdin: 'ignore', timeout: 30_000, reject: false })
  return failed ? undefined : stdout
}
