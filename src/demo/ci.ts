import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import type { PullRequest } from '../standins/github/pull-request.ts'
import { FILES } from './repository.ts'

/** Runs the repository's CI on a pull request's head for real, and reports the result there. */
export async function runCi(pull: PullRequest): Promise<{ passed: boolean; log: string }> {
  const { repository, head } = pull
  const cwd = await mkdtemp(join(tmpdir(), 'superagent-ci-'))
  try {
    for (const path of Object.keys(FILES)) await writeFile(join(cwd, path), repository.file(path, head) ?? '')
    const { failed, all: log } = await execa(process.execPath, ['ci.js'], { cwd, all: true, reject: false })
    repository.ci(head, { name: 'ci', result: failed ? 'failure' : 'success', log })
    return { passed: !failed, log }
  } finally {
    await rm(cwd, { recursive: true, force: true })
  }
}
