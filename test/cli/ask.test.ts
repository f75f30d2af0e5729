import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { expect, test } from 'vitest'
import { holdsUpWork } from '../../src/operation/held-up.ts'
import { bash, call, scenes, steps } from '../../src/standins/model/script.ts'
import { runCli } from '../support/cli.ts'
import { scratchFolder, startTestService, writeConfig } from '../support/service.ts'
import { localWork } from './local-work.ts'

test('with no service, it asks its question and then ends with a branch, leaving the checkout alone', async () => {
  const { settings, env, git, repository } = await localWork(
    scenes([
      {
        when: 'In English',
        steps: [
          bash('echo Hello > README.md && git commit -qam "Fix the greeting"'),
          call('publish', { title: 'Fix the greeting', body: '' }),
          call('report', { status: 'ready', summary: 'It is fixed.' }),
        ],
      },
      {
        when: 'fix the',
        steps: [call('report', { status: 'waiting', summary: 'Asked.', question: 'Which language?' })],
      },
    ]),
  )
  const cwd = scratchFolder()
  writeConfig(cwd, settings)
  const asked = await runCli(['ask', 'fix the greeting'], { cwd, env })
  expect(asked, asked.stderr).toMatchObject({ code: 4, stdout: 'Which language?\n' })

  const [, thread] = /Answer with: .* ask --thread (\S+) TEXT/.exec(asked.stderr) ?? []
  const done = await runCli(['ask', '--thread', thread, 'In English'], { cwd, env })
  expect(done, done.stderr).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^It is fixed.\n\nBranch +agent\//),
  })
  expect(done.stderr).toMatch(/bash .*echo Hello/)
  const [, look] = /See it +(.*)/.exec(done.stdout) ?? []
  expect(execaSync('sh', ['-c', look], { cwd }).stdout).toContain('+Hello')
  expect([git('branch', '--show-current'), readFileSync(join(repository, 'README.md'), 'utf8')]).toEqual([
    'main',
    'Helo\n',
  ])
})

test('a missing key is said at once, and a refused one after the attempt, each with its fix', async () => {
  const { settings } = await localWork(steps())
  const service = await startTestService(settings)
  const missing = await runCli(['ask', 'anything'], { cwd: service.folder })
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringMatching(/DEEPSEEK_API_KEY is not set.*\nFix: /) })
  expect((await service.get('/api/threads')).items).toEqual([])

  const wrong = await startTestService(settings, { env: { DEEPSEEK_API_KEY: 'a-wrong-key' } })
  const refused = await runCli(['ask', 'anything'], { cwd: wrong.folder })
  expect(refused.code).toBe(1)
  expect(refused.stderr).toMatch(/refused the key.*\n +Fix: Put a valid key[^]*The request is kept/)
})

test('a request that the Gate ignores says whom to list, and one made during a pause is kept', async () => {
  const { settings, env } = await localWork(steps())
  const service = await startTestService({ ...settings, policy: {} }, { env })
  const ignored = await runCli(['ask', 'anything'], { cwd: service.folder })
  expect(ignored).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('Add operator to policy.sources.local.allowed'),
  })

  await service.reconfigure(settings)
  await service.post('/api/pause')
  const paused = await runCli(['ask', 'anything', '--json'], { cwd: service.folder })
  expect({ code: paused.code, end: JSON.parse(paused.stdout).end }).toEqual({ code: 4, end: 'paused' })
})

test('a mistake in a configuration that is not in force is no reason to give up on a request', async () => {
  const service = await startTestService({})
  writeFileSync(join(service.folder, 'superagent.yaml'), 'policy: [')
  const problems = async () =>
    (await service.get('/api/status')).problems.filter(({ key }) => key.endsWith('configuration'))
  await expect.poll(async () => (await problems()).map(holdsUpWork)).toEqual([false])
})
