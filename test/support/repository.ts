import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { scratchFolder } from './service.ts'

const AS_ALICE = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Alice',
  GIT_AUTHOR_EMAIL: 'alice@example.com',
  GIT_COMMITTER_NAME: 'Alice',
  GIT_COMMITTER_EMAIL: 'alice@example.com',
}

/** A person's checkout, with one commit unless `files` is empty. It goes when the test ends. */
export function createRepository(
  files: Record<string, string> = { 'README.md': 'Helo\n' },
  { name = 'widgets', branch = 'main', parent = scratchFolder() } = {},
) {
  const path = join(parent, name)
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: path, env: AS_ALICE, encoding: 'utf8', stdio: 'pipe' }).trim()
  const write = (changed: Record<string, string>) => {
    for (const [file, text] of Object.entries(changed)) {
      mkdirSync(dirname(join(path, file)), { recursive: true })
      writeFileSync(join(path, file), text)
    }
  }
  /** Commits to the checked-out branch, and answers with the commit. */
  const commit = (changed: Record<string, string>, message = 'Change files') => {
    write(changed)
    git('add', '--all')
    git('commit', '--quiet', '--message', message)
    return git('rev-parse', 'HEAD')
  }
  mkdirSync(path)
  git('init', '--quiet', `--initial-branch=${branch}`)
  if (Object.keys(files).length > 0) commit(files, 'Begin')
  return {
    path,
    git,
    write,
    commit,
    /** The branches that the agent pushed. */
    agentBranches: () =>
      git('for-each-ref', '--format=%(refname:short)', 'refs/heads/agent').split('\n').filter(Boolean),
  }
}
