import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startModel } from '../../src/standins/model/server.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { runCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

test('--help loads no library but its parser', async () => {
  const { stdout, stderr } = await runCli(['--help'], { env: { NODE_DEBUG: 'esm' } })
  expect(stdout).toContain('Usage: dsh-superagent')
  expect(new Set(stderr.match(/(?<=node_modules\/)[\w@.-]+(?=\/\S+\.[cm]?js)/g))).toEqual(new Set(['commander']))
})

test('a wrong use ends with status 2 and says what was meant', async () => {
  const [command, value, file] = await Promise.all([
    runCli(['tickts']),
    runCli(['tickets', '--limit', 'many']),
    runCli(['start', '--config', join(scratchFolder(), 'typo.yaml')]),
  ])
  expect(command).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean tickets?') })
  expect(value).toMatchObject({ code: 2, stderr: expect.stringContaining('a whole number from 1 to 200') })
  expect(file).toMatchObject({ code: 2, stderr: expect.stringContaining('typo.yaml does not exist') })
})

test('a slip is answered with what to do, and an empty variable counts as not set', async () => {
  const cwd = scratchFolder()
  writeConfig(cwd, {})
  const [help, folder, backup, level, empty] = await Promise.all([
    runCli(['help', 'ask']),
    runCli(['status', '--config', cwd]),
    runCli(['backup', cwd, '--force'], { cwd }),
    runCli(['start'], { cwd, env: { SUPERAGENT_LOG: 'verbose' } }),
    runCli(['status'], { cwd, env: { SUPERAGENT_CONFIG: '' } }),
  ])
  expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining('--thread') })
  for (const each of [folder, backup])
    expect(each).toMatchObject({ code: 2, stderr: expect.stringContaining('is a folder') })
  expect(level.stderr).toMatch(/SUPERAGENT_LOG is "verbose".*\nFix: .*debug/)
  expect(empty.code).toBe(3)
})

test('with no service, a client says how to start one, and leaves no state behind', async () => {
  const folder = scratchFolder()
  const file = writeConfig(folder, {})
  const { code, stdout, stderr } = await runCli(['--config', file, 'status'])
  expect({ code, stdout }).toEqual({ code: 3, stdout: '' })
  expect(stderr).toContain(`start --config ${file}`)
  expect(existsSync(join(folder, 'state'))).toBe(false)
})

test('policy check names the file, line, key and fix, with no stack', async () => {
  const cwd = scratchFolder()
  writeFileSync(join(cwd, 'superagent.yaml'), '\ufeffpolicy:\r\n  mode: always\r\n')
  writeFileSync(join(cwd, 'draft.yaml'), 'sources: { local: { kind: inbox } }\npolicy: { mode: auto }\n')
  const [wrong, draft] = await Promise.all([
    runCli(['policy', 'check'], { cwd }),
    runCli(['policy', 'check', 'draft.yaml', '--json'], { cwd }),
  ])
  expect(wrong.code).toBe(2)
  expect(wrong.stderr).toMatch(/^Error: .*superagent.yaml:2: policy.mode: Write one of: off, observe, auto\nFix: .*\n$/)
  expect(JSON.parse(draft.stdout).warnings).toEqual([
    expect.stringContaining('Nobody may ask through local'),
    expect.stringContaining('no rule is enabled'),
  ])
})

test("prompts prints each role's text with the team's own, and schema describes the kinds", async () => {
  const cwd = scratchFolder()
  writeConfig(cwd, { prompts: { communication: 'Answer in verse.' } })
  const [prompts, schema] = await Promise.all([runCli(['prompts', '--json'], { cwd }), runCli(['schema'])])
  const { worker, orchestrator } = JSON.parse(prompts.stdout)
  expect(worker.system).toContain('Answer in verse.')
  expect(orchestrator.tools.map(({ name }) => name)).toContain('decide')
  expect(JSON.stringify(JSON.parse(schema.stdout).properties.sources)).toContain('webhookSecretEnv')
})

test('policy test reports a miss, and ends with status 1', async () => {
  const model = await startModel(assessing())
  onTestFinished(() => model.close())
  const cwd = scratchFolder()
  writeConfig(cwd, { model: { baseUrl: model.url, apiKeyEnv: null } })
  const { code, stdout } = await runCli(['policy', 'test'], { cwd })
  expect(code).toBe(1)
  expect(stdout).toMatch(/policy-cases.yaml:\d+\n {2}Expected accept.*, but the model gave ignore/)
  expect(stdout).toMatch(/\n\d+ of \d+ as labelled/)
})
