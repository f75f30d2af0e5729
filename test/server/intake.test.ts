import { createHmac } from 'node:crypto'
import { sql } from 'kysely'
import { expect, it, onTestFinished } from 'vitest'
import { triggerIdOf } from '../../src/domain/ids.ts'
import { atMost } from '../../src/server/request.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { INBOX, rawRequest, refusal, startInbox } from './rig.ts'

const EVENT = { id: 'e1', thread: 't', actor: { id: 'alice' }, text: 'Fix it', addressed: true }

const submit = ({ url, token }, body, source = 'local') =>
  fetch(`${url}/api/sources/${source}/events`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body,
    duplex: 'half',
  })

it('stores an event once, however many send it at the same time', async () => {
  const service = await startInbox()
  const answers = await Promise.all(Array.from({ length: 20 }, () => submit(service, JSON.stringify(EVENT))))
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([202]))
  const bodies = await Promise.all(answers.map((answer) => answer.json()))
  const triggerId = triggerIdOf('local', 'e1')
  expect(bodies.filter(({ status }) => status !== 'duplicate')).toEqual([{ triggerId, status: 'stored' }])

  const { items } = await service.get('/api/tickets')
  const trigger = await service.get(`/api/triggers/${triggerId}`)
  expect(items).toHaveLength(1)
  expect(trigger).toMatchObject({ text: 'Fix it', disposition: { state: 'evaluated', ticketIds: [items[0].id] } })
  expect(trigger).not.toHaveProperty('channel')
  expect((await service.get('/api/status')).flow.reduce((sum, { triggers }) => sum + triggers, 0)).toBe(1)
})

it('takes a byte-order mark and CRLF', async () => {
  const service = await startInbox()
  const body = JSON.stringify({ ...EVENT, text: '修复\r\n这个' }, null, 2).replaceAll('\n', '\r\n')
  const { triggerId } = await (await submit(service, `\ufeff${body}\r\n`)).json()
  expect((await service.get(`/api/triggers/${triggerId}`)).text).toBe('修复\n这个')
})

it('refuses a malformed or oversized event with its cause, and changes nothing', async () => {
  const service = await startInbox()
  const long = JSON.stringify({ ...EVENT, text: 'x'.repeat(2 ** 20) })
  const cases = [
    ['', 400, 'not JSON'],
    ['{"id":', 400, 'not JSON'],
    ['null', 400, 'An event is'],
    [JSON.stringify({ ...EVENT, actor: 'alice' }), 400, 'actor'],
    [Buffer.from(JSON.stringify({ ...EVENT, text: 'café' }), 'latin1'), 400, 'UTF-8'],
    ['['.repeat(100_000) + ']'.repeat(100_000), 413, 'deeper than 32'],
    [long, 413, '1048576 bytes'],
    [new Blob([long]).stream(), 413, '1048576 bytes'],
  ]
  for (const [body, status, cause] of cases) {
    expect(await refusal(submit(service, body))).toMatchObject({ status, message: expect.stringContaining(cause) })
  }
  for (const source of ['nowhere', 'constructor']) {
    expect(await refusal(submit(service, JSON.stringify(EVENT), source))).toMatchObject({
      status: 404,
      code: 'not_found',
    })
  }
  expect((await service.get('/api/threads')).items).toEqual([])
})

it('answers 503 with the cause when the database is full, and takes the event once there is room', async () => {
  const service = await startInbox()
  const allowPages = (pages: number) =>
    service.context.store.transact(({ db }) => sql.raw(`pragma max_page_count = ${pages}`).execute(db))
  const body = JSON.stringify({ ...EVENT, text: 'x '.repeat(40_000) })
  await allowPages(1)
  expect(await refusal(submit(service, body))).toMatchObject({
    status: 503,
    code: 'unavailable',
    message: expect.stringMatching(/is full.*Free some space/),
  })
  await allowPages(1_000_000)
  expect(await (await submit(service, body)).json()).toMatchObject({ status: 'stored' })
})

it('refuses calls past the limit at once, and takes more as others end', async () => {
  const limited = atMost(1, 'events')
  const first = Promise.withResolvers()
  const running = limited(() => first.promise)
  await expect(limited(async () => 'second')).rejects.toMatchObject({ code: 'rate_limited' })
  first.reject(new Error('failed'))
  await expect(running).rejects.toThrow('failed')
  expect(await limited(async () => 'third')).toBe('third')
})

it('shows what a Source filtered, until it arrives as a Trigger after all', async () => {
  const service = await startInbox()
  const filtered = (eventId: string) => ({
    filtered: { id: triggerIdOf('local', eventId), source: 'local', eventId, reason: 'Not listened to' },
  })
  await service.engine.receive('local', ['e1', 'e2', 'e3'].map(filtered))
  const listed = await service.allPages('/api/sources/local/filtered?limit=2')
  expect(listed.map(({ eventId }) => eventId).sort((a, b) => a.localeCompare(b))).toEqual(['e1', 'e2', 'e3'])
  const read = () => service.get(`/api/triggers/${triggerIdOf('local', 'e1')}`)
  expect((await read()).disposition).toMatchObject({ state: 'filtered', reason: 'Not listened to' })
  await submit(service, JSON.stringify(EVENT))
  expect((await read()).disposition.state).toBe('evaluated')
})

it('takes a webhook under any Host by its signature alone, and finds its Ticket by a pasted link', async () => {
  const github = await startGitHub()
  onTestFinished(() => github.close())
  const repository = github.createRepository('acme/widgets', { files: { 'a.js': '' }, writers: ['alice'] })
  const polling = { seconds: 3600, requestsPerMinute: 60_000 }
  const hub = { ...github.sourceEntry('acme/widgets'), webhookSecretEnv: 'SECRET', polling }
  const service = await startInbox(
    { sources: { ...INBOX.sources, hub }, policy: { sources: { hub: { allowed: ['alice'] } } } },
    { env: { GITHUB_TOKEN: github.token, SECRET: 'webhook-secret' } },
  )
  const ping = async (secret: string, body = '{}', source = 'hub') => {
    const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`
    const headers = { host: 'tunnel.example.test', 'x-github-event': 'ping', 'x-hub-signature-256': signature }
    return (await rawRequest(service.url, `/hooks/${source}`, headers, 'POST', body)).status
  }
  expect(await ping('webhook-secret')).toBeLessThan(300)
  expect(await ping('another-secret')).toBe(401)
  expect(await ping('webhook-secret', ' '.repeat(5 * 2 ** 20 + 1))).toBe(413)
  expect(await ping('webhook-secret', '{}', 'local')).toBe(404)
  expect(await refusal(submit(service, JSON.stringify(EVENT), 'hub'))).toMatchObject({ status: 400 })

  github.webhooks.sendTo(`${service.url}/hooks/hub`, 'webhook-secret')
  const issue = repository.openIssue('alice', { title: 'Broken', body: 'It is.' })
  const comment = issue.comment('alice', '@helper fix it')
  const search = (link: string) => service.get(`/api/search?q=${encodeURIComponent(link)}`)
  await expect.poll(async () => (await search(issue.url)).tickets).toHaveLength(1)
  expect(await search(comment.url)).toMatchObject({
    triggers: [{ text: expect.stringContaining('fix it') }],
    threads: [{ id: `hub:${issue.key}` }],
    tickets: [{ state: 'open' }],
  })
  expect((await service.get('/api/sources')).items).toMatchObject([
    { name: 'local', takesEvents: true, takesWebhooks: false },
    { name: 'hub', kind: 'github', healthy: true, takesEvents: false, takesWebhooks: true, allowed: 1 },
  ])
})
