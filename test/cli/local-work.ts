import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { onTestFinished } from 'vitest'
import type { Script } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { scratchFolder } from '../support/service.ts'

/** A repository with one commit, a scripted model, and the settings that join them through an inbox Source. */
export async function localWork(worker: Script, mainSession?: Parameters<typeof assessing>[0]) {
  const repository = join(scratchFolder(), 'widgets')
  const git = (...args: string[]) =>
    execaSync('git', ['-c', 'user.name=Alice', '-c', 'user.email=alice@example.com', ...args], { cwd: repository })
      .stdout
  mkdirSync(repository)
  writeFileSync(join(repository, 'README.md'), 'Helo\n')
  writeFileSync(join(repository, '.gitignore'), 'built*/\n')
  git('init', '--initial-branch=main')
  git('add', '.')
  git('commit', '--no-gpg-sign', '-m', 'Begin')

  const model = await startModel(assessing(mainSession, worker), { key: 'the-model-key' })
  onTestFinished(() => model.close())
  const settings = {
    model: { baseUrl: model.url },
    sources: { local: { kind: 'inbox', repository } },
    policy: { sources: { local: { allowed: ['operator'] } } },
  }
  return { repository, git, model, settings, env: { DEEPSEEK_API_KEY: 'the-model-key' } }
}
