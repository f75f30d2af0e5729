import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { bash, call, scenes } from '../../src/standins/model/script.ts'
import { runCli } from '../support/cli.ts'
import { scratchFolder, startTestService, writeConfig } from '../support/service.ts'
import { localWork } from './local-work.ts'

test('a Ticket backed up in the middle of a turn goes on elsewhere, with its Session and unpublished work', async () => {
  const outside = join(scratchFolder(), 'outside')
  mkdirSync(outside)
  writeFileSync(join(outside, 'private'), 'only for the operator')
  const midTurn = Promise.withResolvers<void>()
  const { settings, env, git, model } = await localWork(
    scenes([
      {
        when: 'fix the greeting',
        steps: [
          bash(`echo Hello > README.md && git commit -qam 'Fix it' && echo draft > '草稿 [1].txt' && ln -s ${outside} link
            echo "cached $((6 * 7))" | tee -a 'built [x]/junk' > ~/.npm && echo "step $((1 + 1)) is next"`),
          () => (midTurn.resolve(), new Promise(() => {})),
        ],
      },
    ]),
  )
  const prepared = { ...settings, executor: { prepare: "mkdir 'built [x]' && echo prepared > 'built [x]/junk'" } }
  const old = await startTestService(prepared, { env })
  const event = { id: '1', thread: 'a', actor: { id: 'operator' }, text: 'fix the greeting' }
  await old.post('/api/sources/local/events', event)
  await midTurn.promise

  const file = join(scratchFolder(), 'copy.tgz')
  const made = await runCli(['backup', file, '--json'], { cwd: old.folder, env })
  expect(made.code, made.stderr).toBe(0)
  const [id] = JSON.parse(made.stdout).directories
  const saved = gunzipSync(readFileSync(file)).toString()
  for (const text of [old.token, env.DEEPSEEK_API_KEY, 'only for the operator', 'cached 42'])
    expect(saved.includes(text), text).toBe(false)
  expect(statSync(file).mode & 0o777).toBe(0o600)

  const beside = await runCli(['restore', file], { cwd: old.folder })
  expect(beside).toMatchObject({ code: 1, stderr: expect.stringContaining('A service is running') })
  await old.stop()
  const over = await runCli(['restore', file], { cwd: old.folder })
  expect(over).toMatchObject({ code: 1, stderr: expect.stringContaining('already holds state') })
  rmSync(join(old.folder, 'state'), { recursive: true })
  // The commit that the work builds on is now nowhere but in the backup.
  git('commit', '--amend', '--no-gpg-sign', '-m', 'Begin anew')
  git('reflog', 'expire', '--expire=now', '--all')
  git('gc', '--prune=now', '--quiet')

  const folder = scratchFolder()
  const elsewhere = { ...prepared, stateDir: 'deeper/state' }
  const restored = await runCli(['restore', file, '--config', writeConfig(folder, elsewhere)])
  expect(restored.code, restored.stderr).toBe(0)
  model.script = scenes([
    {
      when: 'fix the greeting',
      steps: [
        bash('git log --format=%s; cat 草稿*; readlink link; cat built*/junk; git fsck --no-dangling'),
        ({ result }) => call('report', { status: 'ready', summary: result }),
      ],
    },
  ])
  const moved = await startTestService(elsewhere, { env, folder })
  await expect.poll(() => moved.get(`/api/tickets/${id}`)).toMatchObject({ outcome: 'completed' })
  const { lastReport } = await moved.get(`/api/tickets/${id}`)
  expect(lastReport.summary.trim()).toBe(['Fix it', 'Begin', 'draft', outside, 'prepared'].join('\n'))
  expect(model.requests.at(-1)?.results[0]).toContain('step 2 is next')
})

test('a backup replaces no file unasked, and a cut one restores nothing', async () => {
  const service = await startTestService({})
  const file = join(scratchFolder(), 'copy.tgz')
  expect((await runCli(['backup', file], { cwd: service.folder })).code).toBe(0)
  writeFileSync(file, readFileSync(file).subarray(0, -100))

  const cwd = scratchFolder()
  writeConfig(cwd, {})
  const [again, cut] = await Promise.all([
    runCli(['backup', file], { cwd: service.folder }),
    runCli(['restore', file], { cwd }),
  ])
  expect(again).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') })
  expect(cut).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot be restored') })
  expect(readdirSync(join(cwd, 'state'))).toEqual([])
})

test('with PostgreSQL, it says that the records need pg_dump', async () => {
  const cwd = scratchFolder()
  writeConfig(cwd, { database: { urlEnv: 'DATABASE_URL' } })
  mkdirSync(join(cwd, 'state'))
  const { code, stdout } = await runCli(['backup', 'copy.tgz'], { cwd })
  expect({ code, written: existsSync(join(cwd, 'copy.tgz')) }).toEqual({ code: 0, written: true })
  expect(stdout).toMatch(/NOT in this file.*pg_dump .*DATABASE_URL/)
})
