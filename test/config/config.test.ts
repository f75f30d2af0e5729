import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { ConfigFile } from '../../src/config/config-file.ts'
import { checkSourceOptions } from '../../src/sources/host/kinds.ts'
import { startInbox } from '../server/rig.ts'
import { scratchFolder } from '../support/service.ts'

function open(text: string | Buffer, folder = scratchFolder(), env = {}) {
  const file = join(folder, 'superagent.yaml')
  writeFileSync(file, text)
  return ConfigFile.open(file, { env, check: checkSourceOptions })
}

const BOMB = [
  'a: &a [x, x, x, x, x]',
  ...['ab', 'bc', 'cd', 'de'].map(([from, to]) => `${to}: &${to} [${`*${from},`.repeat(9)}]`),
]

it.for([
  ['server:\n  port: eighty', ':2: server.port: Wrong kind of value. Write a number'],
  ['\nserver:\n  prot: 80', ':3: server.prot: Unknown key. Remove it, or write one of: host, port, publicUrl'],
  ['policy:\n  mode: on', ':2: policy.mode: Write one of: off, observe, auto'],
  ['policy:\n  rules:\n    - id: a', ':3: policy.rules[0].instruction: Missing. Write text'],
  [
    'policy:\n  rules:\n  - {id: a, instruction: x}\n  - {id: a, instruction: y}',
    ':4: policy.rules[1].id: Another rule',
  ],
  [
    'policy:\n  sources:\n    hub: {allowed: [a]}',
    ':3: policy.sources.hub: No Source has this name. Write one of: local',
  ],
  ['model:\n  apiKeyEnv: sk-123', ':2: model.apiKeyEnv: Give the name of an environment variable'],
  [
    'sources:\n  hub:\n    kind: github\n    repositories: [widgets]',
    ':4: sources.hub.repositories[0]: Write OWNER/NAME',
  ],
  ['executor:\n  agent:\n    command: opencode', ':3: executor.agent.command: Wrong kind of value. Write a list'],
  ['server: {}\nserver: {}', ':2: Map keys must be unique'],
  ['server:\n\tport: 1', ':2: Tabs are not allowed'],
  [
    'prompts:\n  scope: `code` first',
    ':2: Plain value cannot start with reserved character `. Put the value in quotes',
  ],
  ['stateDir:\u00a0state\nserver: {}', ':1: Implicit keys need to be on a single line. It holds a no-break space'],
  ['# Ours\rserver: 1\r', ':2: server: Wrong kind of value'],
  ['- a list', ':1: the file: Wrong kind of value'],
  [Buffer.from('\ufeffserver: {}', 'utf16le'), ': Not UTF-8 text. Save it as UTF-8'],
  [BOMB.join('\n'), ': Excessive alias count'],
  [`a: ${'['.repeat(20_000)}`, ':1: '],
])('a wrong configuration names the file, line, key and fix (%#)', async ([text, expected]) => {
  await expect(open(text)).rejects.toThrow(`superagent.yaml${String(expected)}`)
})

it('takes the file as people save and type it', async () => {
  const folder = scratchFolder()
  const lines = [
    '\ufeffstateDir: ./state',
    'executor:',
    '  env: { NODE: 20.10, CI: 1 }',
    'model:',
    '  prices: { input: 0.50, cached: 0, output: 1e1 }',
    'notify:',
    '  # channel: later',
    'policy:',
    '  sources:',
    '    local:',
    '      allowed: [@Alice, 007, 12345678901234567890]',
  ]
  expect((await open(lines.join('\r\n'), folder)).config).toMatchObject({
    stateDir: join(folder, 'state'),
    executor: { env: { NODE: '20.10', CI: '1' } },
    model: { prices: { input: 0.5, output: 10 } },
    policy: { sources: { local: { allowed: ['@Alice', '007', '12345678901234567890'] } } },
  })
})

it('looks a secret up in the environment, then in .env as it is now', async () => {
  const folder = scratchFolder()
  writeFileSync(join(folder, '.env'), '\ufeffFIRST=from-file\r\nSECOND="from-file"\r\n')
  const configFile = await open('', folder, { FIRST: 'from-environment' })
  const secrets = () => ['FIRST', 'SECOND'].map((name) => configFile.secrets.optional(name))
  expect(secrets()).toEqual(['from-environment', 'from-file'])
  writeFileSync(join(folder, '.env'), 'SECOND=changed')
  await configFile.reload()
  expect(secrets()).toEqual(['from-environment', 'changed'])
})

it('keeps the last good version while the file is wrong or gone, and says so until it is corrected', async () => {
  const service = await startInbox({ retentionDays: 7 })
  const { config, configFile } = service.context
  const good = configFile.text
  const problem = async () =>
    (await service.get('/api/status')).problems.find(({ key }) => key.endsWith('configuration'))

  writeFileSync(service.configFile, `${good}oops: 1\n`)
  await expect.poll(async () => (await problem())?.message).toMatch(/superagent\.yaml:\d+: oops: Unknown key/)
  rmSync(service.configFile)
  await expect.poll(async () => (await problem())?.message).toContain('missing or empty')
  expect(config().retentionDays).toBe(7)

  writeFileSync(service.configFile, good.replace('retentionDays: 7', 'retentionDays: 30'))
  await expect.poll(problem).toBeUndefined()
  expect(config().retentionDays).toBe(30)
})
