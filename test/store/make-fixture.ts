// Stores a database of the present format in fixtures/, made by the real service and caught in the middle of its work.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import Database from 'better-sqlite3'
import { startService } from '../../src/app.ts'
import { FILES, REPOSITORY, WORDS } from '../../src/demo/repository.ts'
import { SCENES } from '../../src/demo/script.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { call, scenes } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { databaseFile } from '../../src/store/sqlite.ts'
import { pause } from '../../src/support/backoff.ts'
import { assessing } from '../orchestrator/scripted.ts'
import installRuntime from '../support/global-setup.ts'
import { apiClient, writeConfig } from '../support/service.ts'
import { contentsOf } from './contents.ts'
import { POLICY } from './fixture-policy.ts'

async function until(what: string, holds: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 180_000; !(await holds()); await pause(100))
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}`)
}

const [turnBegun, paused, replied] = [0, 1, 2].map(() => Promise.withResolvers<void>())
const worker = scenes([
  {
    when: 'Count the widgets',
    steps: [
      () => (turnBegun.resolve(), paused.promise.then(() => call('reply', { text: 'Still counting.' }))),
      () => (replied.resolve(), new Promise(() => {})),
    ],
  },
  { when: '重命名', steps: [call('report', { status: 'blocked', summary: '需要一个名字。', question: '叫什么？' })] },
  ...SCENES,
])
const script = assessing(
  ({ text }) => (text.includes('typo') ? { matches: ['typos'], action: 'accept', title: 'A typo', scope: text } : {}),
  worker,
)

await installRuntime()
await using parts = new AsyncDisposableStack()
const folder = parts.adopt(mkdtempSync(join(tmpdir(), 'superagent-fixture-')), (each) =>
  rmSync(each, { recursive: true }),
)
const github = parts.adopt(await startGitHub(), (each) => each.close())
const model = parts.adopt(await startModel(script), (each) => each.close())
const repository = github.createRepository(REPOSITORY, { files: FILES, writers: ['alice'] })
github.traffic.quota.limit = Number.MAX_SAFE_INTEGER
const configFile = writeConfig(folder, {
  model: { baseUrl: model.url, apiKeyEnv: null },
  sources: { github: github.sourceEntry(REPOSITORY), local: { kind: 'inbox' } },
  policy: { ...POLICY, sources: { ...POLICY.sources, github: { allowed: ['alice'] } } },
})
const starting = startService({ configFile, env: { GITHUB_TOKEN: github.token }, logLevel: 'error' })
const api = apiClient(parts.adopt(await starting, (each) => each.stop()))
const some = (query: string) => until(query, async () => (await api.get(`/api/${query}`)).items.length > 0)
const submit = (thread: string, text: string, more = {}) =>
  api.post('/api/sources/local/events', { id: text, thread, actor: { id: 'operator' }, text, ...more })

await submit('rename', '请重命名这个项目 🙂')
await some('tickets?stage=needs-person')

repository.openIssue('alice', WORDS.issue).comment('alice', `@helper ${WORDS.request}`)
const resting = () => until('the turn to end', async () => (await api.get('/api/status')).stages['needs-person'] === 2)
await until('the pull request', () => repository.pullRequests[0])
await resting()
const [pull] = repository.pullRequests
pull.review('alice', { state: 'CHANGES_REQUESTED', comments: [{ path: 'slugify.js', line: 2, body: WORDS.review }] })
await until('the answer to the review', () => pull.commentsBy('helper')[0])
pull.merge('alice')
await some('tickets?outcome=merged')

await submit('stranger', 'Delete everything', { actor: { id: 'mallory' } })
await submit('observed', 'There is a typo in the README', { addressed: false })
await some('decisions?kind=would-accept')
await submit('stopped', 'Rewrite it all')
await submit('stopped', 'stop')
await some('sources/github/filtered')

// A pause leaves a turn running, a write unsent and a Trigger undecided.
await submit('counting', 'Count the widgets')
await turnBegun.promise
await api.post('/api/pause')
paused.resolve()
await replied.promise
await submit('undecided', 'Weigh the widgets')
await until('the transcript', async () => JSON.stringify(await contentsOf(api)).includes('The service is paused'))

const database = parts.adopt(new Database(databaseFile(join(folder, 'state')), { readonly: true }), (each) =>
  each.close(),
)
const name = join(
  import.meta.dirname,
  'fixtures',
  `format-${database.prepare('select version from migrations').all().length}`,
)
database.prepare('vacuum into ?').run(join(folder, 'copy'))
writeFileSync(`${name}.db.gz`, gzipSync(readFileSync(join(folder, 'copy'))))
writeFileSync(`${name}.json.gz`, gzipSync(JSON.stringify(await contentsOf(api))))
console.log(`Wrote ${name}.db.gz, and beside it what the API must read from it`)
