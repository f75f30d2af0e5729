import { chmodSync, lstatSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { refusal, startInbox } from './rig.ts'

const FILE = `# Our agent
stateDir: state
server:
  port: 0
executor:
  spare: false
sources:
  local:
    kind: inbox
  nightly:
    kind: schedule
    cron: 0 3 1 1 * # when nobody works
    instruction: Update the dependencies
policy:
  mode: observe # until we trust it
  rules:
    # Cheap and safe
    - id: typos
      instruction: Fix a typo.
  sources:
    local:
      allowed:
        - alice # the lead
        - bob # leaves in May
`

async function startWith(text: string) {
  const service = await startInbox()
  writeFileSync(service.configFile, text)
  await service.context.configFile.reload()
  const settings = await service.get('/api/settings')
  const save = (change) => service.request('PUT', '/api/settings', { revision: settings.revision, ...change })
  return { ...service, settings, save, file: () => readFileSync(service.configFile, 'utf8') }
}

it('saves only what changed, keeps the comments, and puts it in force', async () => {
  const { settings, save, file, get } = await startWith(FILE)
  const policy = structuredClone(settings.policy)
  policy.mode = 'auto'
  policy.rules[0].enabled = false
  policy.sources.local.allowed = ['alice', '@Carol']
  const nightly = { ...settings.sources[1].values, cron: '0 4 1 1 *' }
  const saved = await (await save({ policy, prompts: { scope: 'a: b\n# c' }, sources: { nightly } })).json()

  expect(file()).toBe(
    `${FILE}prompts:\n  scope: |-\n    a: b\n    # c\n`
      .replace('observe', 'auto')
      .replace('0 3 1', '0 4 1')
      .replace('typo.\n', 'typo.\n      enabled: false\n')
      .replace('bob # leaves in May', '"@Carol"'),
  )
  expect(saved).toMatchObject({ policy, prompts: { scope: 'a: b\n# c' } })
  const [latest, earlier] = (await get('/api/policy/versions')).items
  expect([latest, earlier]).toMatchObject([
    { mode: 'auto', inForce: true },
    { mode: 'observe', inForce: false },
  ])
  expect((await get(`/api/policy/versions/${earlier.version}`)).rules).toMatchObject([{ enabled: true }])
})

it('keeps CRLF, a link to the file and its permissions', async () => {
  const { save, file, configFile, folder } = await startWith(FILE.replaceAll('\n', '\r\n'))
  const target = join(folder, 'kept-elsewhere.yaml')
  renameSync(configFile, target)
  symlinkSync(target, configFile)
  chmodSync(target, 0o600)
  expect((await save({ prompts: { scope: 'Small' } })).status).toBe(200)
  expect(file()).toBe(`${FILE}prompts:\n  scope: Small\n`.replaceAll('\n', '\r\n'))
  expect([lstatSync(configFile).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600])
})

it('refuses a stale save: the second of two, and one made after an edit by hand', async () => {
  const { save, file, get, configFile } = await startWith(FILE)
  const answers = await Promise.all(['One', 'Two'].map((scope) => save({ prompts: { scope } })))
  expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409])

  const { revision } = await get('/api/settings')
  for (const byHand of [`${FILE}# a note\n`, `${FILE}half: [written`]) {
    writeFileSync(configFile, byHand)
    expect(await refusal(save({ revision, prompts: {} }))).toMatchObject({ status: 409, code: 'conflict' })
    expect(file()).toBe(byHand)
  }
})

it('refuses a wrong value, and whatever could run a command or send a secret elsewhere', async () => {
  const shared = `prompts:\n  scope: &shared npm ci\n${FILE.replace('spare: false', 'spare: false\n  prepare: *shared')}`
  const { save, file } = await startWith(shared)
  const cases = [
    [{ policy: { mode: 'always' } }, 400, 'policy.mode: Write one of'],
    [{ policy: { sources: { nowhere: {} } } }, 400, 'No Source has this name'],
    [{ sources: { nightly: { cron: 'often' } } }, 400, 'sources.nightly.cron'],
    [{ executor: { prepare: 'true' } }, 400, 'executor'],
    [{ prompts: { scope: 'echo changed' } }, 400, 'anchor'],
    [{ prompts: {} }, 400, 'anchor'],
    [{ sources: { local: { kind: './plugin.mjs' } } }, 403, 'sources.local.kind'],
    [{ sources: { local: { repository: '../other' } } }, 403, 'sources.local.repository'],
    [{ sources: { added: { enabled: true } } }, 404, 'no Source'],
  ]
  for (const [change, status, cause] of cases) {
    expect(await refusal(save(change))).toMatchObject({ status, message: expect.stringContaining(cause) })
  }
  expect(file()).toBe(shared)
})

it('keeps the default Source and its allowed list when the file names neither', async () => {
  const { settings, save } = await startWith('stateDir: state\nexecutor: { spare: false }\npolicy:\n')
  const policy = { ...settings.policy, sources: { local: { ...settings.policy.sources.local, bots: ['ci'] } } }
  expect(await (await save({ policy })).json()).toMatchObject({
    policy: { sources: { local: { allowed: ['operator'], bots: ['ci'] } } },
    sources: [{ name: 'local' }],
  })
})

it('replays a draft Policy and previews draft prompts, changing nothing', async () => {
  const service = await startWith(FILE)
  await service.send('carol', 'Fix the parser')
  const draft = { policy: { sources: { local: { allowed: ['carol'] } } }, askModel: false }
  const differences = [{ before: 'ignore', after: 'accept' }]
  expect(await service.post('/api/policy/replay', draft)).toMatchObject({ replayed: 1, differences })

  const streamed = await fetch(`${service.url}/api/policy/replay`, {
    method: 'POST',
    headers: { authorization: `Bearer ${service.token}`, accept: 'application/x-ndjson' },
    body: JSON.stringify(draft),
  })
  const lines = (await streamed.text()).trim().split('\n')
  expect(lines.slice(-2).map((line) => JSON.parse(line))).toMatchObject([
    { progress: { done: 0, total: 0 } },
    { result: { differences } },
  ])
  const wrong = service.request('POST', '/api/policy/replay', { policy: { rules: [{ id: 'x' }] } })
  expect(await refusal(wrong)).toMatchObject({ status: 400, message: expect.stringContaining('rules[0].instruction') })

  const preview = await service.post('/api/prompts/preview', { prompts: { communication: 'Answer in verse.' } })
  expect(preview).toEqual({
    worker: expect.stringContaining('Answer in verse.'),
    orchestrator: expect.stringContaining('Answer in verse.'),
  })
  expect(await service.post('/api/policy/sync')).toMatchObject({ sources: [{ source: 'local', allowed: 2 }] })
  expect([service.file(), (await service.get('/api/tickets')).items]).toEqual([FILE, []])
})
