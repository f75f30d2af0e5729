import { globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { call, scenes } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { databaseFile } from '../../src/store/sqlite.ts'
import { packageFile } from '../../src/support/package-files.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { scratchFolder, startTestService } from '../support/service.ts'
import { contentsOf } from './contents.ts'
import { POLICY } from './fixture-policy.ts'

const cwd = packageFile('test/store/fixtures')
const formats = globSync('*.db.gz', { cwd }).map((file) => file.replace('.db.gz', ''))
const unpacked = (file: string) => gunzipSync(readFileSync(join(cwd, file)))

test('each format has a fixture, which `npm run fixture` makes', () => {
  expect(formats).toHaveLength(readdirSync(packageFile('src/store/migrations')).length)
})

test.for(formats)('a database of %s is read whole, and its open work is carried on', async (format) => {
  const done = (summary: string) => [call('report', { status: 'ready', summary })]
  const worker = scenes([
    { when: 'Gadgets', steps: done('Renamed.') },
    { when: 'Count the widgets', steps: [call('reply', { text: 'Still counting.' }), ...done('Counted.')] },
    { when: 'Weigh the widgets', steps: done('Weighed.') },
  ])
  const model = await startModel(assessing(undefined, worker))
  onTestFinished(() => model.close())
  const folder = scratchFolder()
  mkdirSync(join(folder, 'state'))
  writeFileSync(databaseFile(join(folder, 'state')), unpacked(`${format}.db.gz`))
  const settings = {
    model: { baseUrl: model.url, apiKeyEnv: null },
    // However old the fixture has grown.
    retentionDays: 36_500,
    executor: { waitNoticeSeconds: 10 ** 10 },
    sources: { local: { kind: 'inbox' }, github: { kind: 'github', enabled: false, repositories: ['acme/widgets'] } },
    policy: POLICY,
  }
  const service = await startTestService(settings, { folder })
  expect(await contentsOf(service)).toMatchObject(JSON.parse(unpacked(`${format}.json.gz`).toString()))
  expect(await service.get('/api/status')).toMatchObject({ paused: true, problems: [] })

  const submit = (thread: string, text: string) =>
    service.post('/api/sources/local/events', { id: text, thread, actor: { id: 'operator' }, text })
  expect(await submit('counting', 'Count the widgets')).toMatchObject({ status: 'duplicate' })
  await service.post('/api/resume')
  await submit('rename', 'Gadgets')
  const said = async (thread: string) => {
    const { items } = await service.get(`/api/threads/local:${thread}/writes`)
    return items.flatMap(({ content, state }) => (state === 'sent' && content.text) || []).toReversed()
  }
  await expect.poll(() => said('counting')).toEqual(['Still counting.', 'Counted.'])
  await expect.poll(() => said('undecided')).toEqual(['Weighed.'])
  await expect.poll(() => said('rename')).toEqual([expect.stringContaining('叫什么？'), 'Renamed.'])
  await expect.poll(() => service.get('/api/tickets?state=open')).toMatchObject({ items: [] })
})
