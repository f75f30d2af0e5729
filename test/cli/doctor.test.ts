import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { call } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { runCli } from '../support/cli.ts'
import { scratchFolder, startTestService, writeConfig } from '../support/service.ts'

async function platforms() {
  const [github, feishu, model] = await Promise.all([
    startGitHub(),
    startFeishu(),
    startModel(() => call('ping'), { key: 'the-right-key' }),
  ])
  for (const standIn of [github, feishu, model]) onTestFinished(() => standIn.close())
  const repository = github.createRepository('acme/widgets', { writers: ['alice'] })
  return { github, feishu, model, repository }
}

test('with no service, each failure comes with its fix, and nothing is changed', async () => {
  const { github, feishu, model, repository } = await platforms()
  const cwd = scratchFolder()
  writeConfig(cwd, {
    model: { baseUrl: model.url },
    sources: {
      github: github.sourceEntry('acme/widgets'),
      feishu: { kind: 'feishu', ...feishu.options },
      local: { kind: 'inbox', repository: 'gone' },
      plugin: { kind: './missing.mjs' },
    },
    policy: { sources: { github: { allowed: ['alice', 'nobody-has-this'] } } },
  })
  writeFileSync(join(cwd, '.env'), `GITHUB_TOKEN=${github.token}\nDEEPSEEK_API_KEY=a-wrong-key`, { mode: 0o644 })

  const { code, stdout } = await runCli(['doctor', '--json'], { cwd })
  const failed = JSON.parse(stdout).filter(({ ok }) => !ok)
  expect(code).toBe(1)
  expect(Object.fromEntries(failed.map(({ name, detail, fix }) => [name, `${detail} ${fix}`]))).toEqual({
    'Secrets file': expect.stringContaining('chmod 600'),
    'Model deepseek-v4-flash': expect.stringContaining('Put a valid key in DEEPSEEK_API_KEY'),
    'github: Allowed': expect.stringContaining('nobody-has-this'),
    'feishu: app and bot': expect.stringContaining('FEISHU_APP_SECRET'),
    'local: Repository': expect.stringContaining('gone'),
    'plugin: Source': expect.stringContaining('cannot be loaded'),
  })
  expect(stdout).not.toContain('a-wrong-key')
  expect(readdirSync(cwd)).toEqual(['.env', 'superagent.yaml'])
  expect(repository.conversations).toEqual([])
})

test('beside a running service, a sound set-up passes', async () => {
  const { github, model } = await platforms()
  const env = { GITHUB_TOKEN: github.token, DEEPSEEK_API_KEY: 'the-right-key' }
  const service = await startTestService(
    {
      model: { baseUrl: model.url },
      sources: { github: github.sourceEntry('acme/widgets') },
      policy: { sources: { github: { sync: 'writers' } } },
    },
    { env },
  )
  const { code, stdout } = await runCli(['doctor'], { cwd: service.folder, env })
  expect(code, stdout).toBe(0)
  expect(stdout).toMatch(new RegExp(`✓ Service +running at ${service.url}`))
  expect(stdout).toMatch(/✓ Agent +started and answered/)
})
