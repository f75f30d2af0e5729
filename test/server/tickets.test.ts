import { expect, it } from 'vitest'
import { WriteRejected } from '../../src/sources/contract.ts'
import { INBOX, refusal, startInbox } from './rig.ts'

const idsOf = ({ items }) => items.map(({ id }) => id)

it("tells a Ticket's story, and carries out an operator's actions", async () => {
  const prices = { input: 1, cached: 0.1, output: 10 }
  const service = await startInbox({ model: { baseUrl: 'http://127.0.0.1:9', prices } })
  const id = await service.ask('Fix the parser', { thread: 'main' })
  const path = `/api/tickets/${id}`
  const turn = await service.begin()
  await service.engine.recordTicketUsage(id, { input: 1_000_000, cached: 1_000_000, output: 100_000 })
  await service.finish(turn, { status: 'blocked', summary: 'There are two.', question: 'Which parser?' })

  const waiting = { id, stage: 'needs-person', needs: 'question', attentions: [{ text: 'Which parser?' }] }
  expect((await service.get('/api/status')).needsPerson).toMatchObject([waiting])
  expect(await service.get(path)).toMatchObject({
    ...waiting,
    title: 'Fix the parser',
    state: 'open',
    outcome: null,
    mandate: { scope: 'Fix the parser', strength: 'explicit', sender: { id: 'alice' } },
    lastReport: { status: 'blocked', summary: 'There are two.' },
    subscriptions: [{ role: 'origin', thread: { id: 'local:main' } }],
    assignments: [{ state: 'ended' }],
    cost: 2.1,
  })
  expect(await service.get(`${path}/diff`)).toEqual({ patch: null, truncated: false })
  expect(await service.get(`${path}/transcript`)).toEqual({ items: [], next: expect.any(String) })

  expect(await refusal(service.request('POST', `${path}/approve`))).toMatchObject({ status: 409, code: 'conflict' })
  expect(await refusal(service.request('POST', `${path}/inputs`, { text: ' ' }))).toMatchObject({ status: 400 })
  expect(await service.post(`${path}/inputs`, { text: 'The JSON one' })).toMatchObject({ stage: 'queued' })
  await service.work({ status: 'ready', summary: 'Fixed.' })
  expect(await service.get(path)).toMatchObject({ state: 'ended', stage: null, outcome: 'completed' })

  const timeline = (await service.get(`${path}/timeline`)).items
  expect(timeline[0].input).toMatchObject({ founding: true, content: { trigger: { text: 'Fix the parser' } } })
  expect(new Set(timeline.map(({ type }) => type)).size).toBe(5)
  expect(timeline.map(({ at }) => at)).toEqual(timeline.map(({ at }) => at).sort((a, b) => a - b))
  expect((await service.messagesOn('main')).at(-1)).toBe('Fixed.')
  expect(await service.get('/api/stats')).toMatchObject({
    tickets: 1,
    outcomes: { completed: 1, merged: 0 },
    mergeRate: null,
    firstReplyMs: { median: expect.any(Number) },
    usage: { output: 100_000 },
    cost: 2.1,
  })

  expect(await service.post(`${path}/retry`)).toMatchObject({ state: 'open' })
  expect(await service.post(`${path}/stop`)).toMatchObject({ outcome: 'stopped', mandateStatus: 'withdrawn' })
})

it('lists Tickets by state, stage and outcome, and finds them by words, Chinese, id or Thread', async () => {
  const service = await startInbox()
  const done = await service.ask('Fix the parser', { thread: 'acme/widgets#1' })
  await service.work({ status: 'ready' })
  const queued = await service.ask('修复登录页面的 parser')
  const list = async (query: string) => idsOf(await service.get(`/api/tickets?${query}`))

  expect(await list('')).toEqual([queued, done])
  for (const query of [
    'state=open',
    'stage=queued',
    'q=登录',
    'q=PARSER&state=open',
    `q=${service.url}/tickets/${queued}`,
  ]) {
    expect(await list(query), query).toEqual([queued])
  }
  for (const query of ['state=ended', 'outcome=completed', `q=${done}`, 'q=fix parser', 'q=acme/widgets%231']) {
    expect(await list(query), query).toEqual([done])
  }
  for (const query of ['stage=working', 'stage=queued&outcome=completed', "q=%25' or 1=1 --"]) {
    expect(await list(query), query).toEqual([])
  }
  expect((await service.allPages('/api/tickets?q=parser&limit=1')).map(({ id }) => id)).toEqual([queued, done])
})

it('names what is wrong with a query, a cursor or an id', async () => {
  const service = await startInbox()
  const cases = [
    ['/api/tickets?limit=0', 400, 'limit'],
    ['/api/tickets?limit=201', 400, 'limit'],
    ['/api/tickets?stage=done', 400, 'needs-person'],
    ['/api/tickets?status=open', 400, 'status'],
    ['/api/threads?cursor=nonsense', 400, 'cursor'],
    ['/api/decisions?cursor=WzFd', 400, 'cursor'],
    ['/api/search', 400, 'q'],
    ['/api/threads/a%00', 400, 'null'],
    ['/api/tickets/t-none', 404, 't-none'],
    ['/api/tickets/..%2F..%2Ftoken/transcript', 404, 'no Ticket'],
    ['/api/threads/%E0%A4/triggers', 404, 'no Thread'],
    ['/api/triggers/none', 404, 'no Trigger'],
    ['/api/decisions/none', 404, 'no Decision'],
    ['/api/policy/versions/none', 404, 'no Policy'],
    ['/api/nothing', 404, 'openapi'],
  ]
  for (const [path, status, cause] of cases) {
    expect(await refusal(service.request('GET', path))).toMatchObject({
      status,
      message: expect.stringContaining(cause),
    })
  }
})

it('shows whom the Gate refused and why, and evaluates again once they are listed', async () => {
  const service = await startInbox()
  const thread = `/api/threads/${encodeURIComponent('local:a/b#1 100%')}`
  await service.send('mallory', 'Hello')
  await service.send('bob', 'Just talking', { addressed: false })
  const { triggerId } = await service.send('mallory', 'Fix it', { thread: 'a/b#1 100%' })
  expect((await service.get('/api/refused')).items).toMatchObject([
    { actor: { id: 'mallory' }, listedAs: 'mallory', times: 2, triggerId },
  ])
  const { triggers } = await service.get(`/api/why?q=${triggerId}`)
  expect(triggers[0].steps).toContainEqual(expect.objectContaining({ type: 'gate', row: 'unlisted-addressed' }))

  const policy = { sources: { local: { allowed: ['mallory'] } } }
  await service.reconfigure({ ...INBOX, policy })
  expect((await service.get('/api/refused')).items).toEqual([])
  const { disposition } = await service.post(`/api/triggers/${triggerId}/evaluate`)
  expect(await service.get(thread)).toMatchObject({ queued: false, tickets: [{ id: disposition.ticketIds[0] }] })
  expect((await service.get(`${thread}/triggers`)).items).toMatchObject([{ id: triggerId, disposition }])
  expect((await service.get(`${thread}/decisions`)).items).toMatchObject([
    { kind: 'accept', triggers: [{ excerpt: 'Fix it', actor: { id: 'mallory' }, strength: 'explicit' }] },
    { kind: 'ignore', triggers: [{ strength: null }] },
  ])
  expect(await service.post(`${thread}/drop-subscriptions`)).toEqual({ dropped: 1 })
})

it('shows a pause, what a first run lacks, Problems with their fix, and a failed write', async () => {
  const service = await startInbox({ policy: {} })
  await service.post('/api/pause')
  await service.engine.announce({ threadId: 'local:ops', address: {} }, 'once', 'Hello')
  service.context.problems.raise('source:local:test', 'It broke', 'Mend it')
  const status = () => service.get('/api/status')
  await expect.poll(async () => (await status()).problems).toContainEqual(expect.objectContaining({ fix: 'Mend it' }))
  expect(await status()).toMatchObject({
    healthy: false,
    paused: true,
    missing: [{ key: 'model-key' }, { key: 'repository' }, { key: 'allowed' }],
    policy: { mode: 'observe', version: (await service.get('/api/policy')).version },
    nodes: [{ self: true, workers: 0, maxWorkers: 4 }],
  })
  expect((await service.get('/api/sources')).items).toMatchObject([{ healthy: false, problems: [{ fix: 'Mend it' }] }])

  service.sources.require('local').write = () => Promise.reject(new WriteRejected('It is locked'))
  expect(await service.post('/api/resume')).toEqual({ paused: false })
  await expect.poll(async () => (await status()).failedWrites).toMatchObject([{ error: 'It is locked' }])
})
