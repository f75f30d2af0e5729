import { json } from 'node:stream/consumers'
import { describe, expect, test } from 'vitest'
import { configSchema } from '../../src/config/schema.ts'
import { openAi } from '../../src/model/dialects.ts'
import { fail, say } from '../../src/standins/model/script.ts'
import { MODEL_KEY, serve, startRig, TOKEN } from './rig.ts'

const messages = [{ role: 'user', content: 'Hello '.repeat(100) }]

function complete(rig: { gatewayUrl: string }, body: object = {}, init: RequestInit = {}, path = '/chat/completions') {
  return fetch(rig.gatewayUrl + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify({ model: 'dearest', messages, stream: true, ...body }),
    ...init,
  })
}

test.each([true, false])('adds the key, pins the model and counts the tokens (stream: %s)', async (stream) => {
  const rig = await startRig({ script: () => ({ text: 'Hi', usage: { input: 100, cached: 60, output: 7 } }) })
  const answer = await complete(rig, { stream, stream_options: { include_usage: false } })
  expect(await answer.text()).toContain('Hi')
  expect(rig.model.requests[0].model).toBe('deepseek-v4-flash')
  expect(rig.seen.usage).toEqual([{ input: 40, cached: 60, output: 7 }])
})

test("DeepSeek's fields go only to DeepSeek, and unknown ones to nobody", () => {
  const asked = { messages, thinking: {}, reasoning_effort: 'high', max_tokens: 256_000, models: ['dearest'] }
  const sentTo = (model: object) =>
    JSON.parse(JSON.stringify(openAi.body(asked, 'm', configSchema.parse({ model }).model)))
  const plain = { messages, model: 'm' }
  expect(sentTo({})).toEqual({ ...plain, thinking: {}, reasoning_effort: 'high', max_tokens: 256_000 })
  expect(sentTo({ baseUrl: 'https://notdeepseek.com/v1' })).toEqual(plain)
  expect(sentTo({ baseUrl: 'http://local.invalid', maxOutputTokens: 99 })).toEqual({ ...plain, max_tokens: 99 })
})

test("a model that needs no key gets none, and not the worker's token either", async () => {
  const provider = await serve((request, response) => response.end(JSON.stringify(request.headers)))
  const rig = await startRig({ model: { baseUrl: provider.url, apiKeyEnv: null } })
  expect(await (await complete(rig, { stream: false })).json()).not.toHaveProperty('authorization')
})

test('speaks the Anthropic style too', async () => {
  const received = []
  const usage = { input_tokens: 10, cache_creation_input_tokens: 5, cache_read_input_tokens: 80, output_tokens: 1 }
  const provider = await serve((request, response) => {
    void json(request).then((body) => {
      received.push({ url: request.url, key: request.headers['x-api-key'], body })
      const events = [{ message: { usage } }, { delta: {}, usage: { output_tokens: 9 } }]
      response.end(events.map((event) => `event: any\ndata: ${JSON.stringify(event)}\n\n`).join(''))
    })
  })
  const rig = await startRig({ model: { anthropicBaseUrl: provider.url } })
  const tools = [{ name: 'bash' }, { type: 'web_search_20250305', name: 'web_search' }]
  const body = { max_tokens: 50, tools, mcp_servers: [{}] }
  await (await complete(rig, body, { headers: { 'x-api-key': TOKEN } }, '/v1/messages?beta=true')).text()
  const sent = { model: 'deepseek-v4-flash', messages, stream: true, max_tokens: 50, tools: [{ name: 'bash' }] }
  expect(received).toEqual([{ url: '/v1/messages', key: MODEL_KEY, body: sent }])
  expect(rig.seen.usage).toEqual([{ input: 15, cached: 80, output: 9 }])
})

test('refuses a dead token, another route and a bad body, and none reaches the model', async () => {
  const rig = await startRig()
  const answers = [
    await complete(rig, {}, { headers: { authorization: 'Bearer stale' } }),
    await complete(rig, {}, {}, '/v1/files'),
    await complete(rig, {}, { body: '{"messages":' }),
    await complete(rig, { padding: 'x'.repeat(32 * 1024 * 1024) }),
  ]
  expect(answers.map(({ status }) => status)).toEqual([403, 404, 400, 413])
  expect([rig.model.requests, rig.seen.usage]).toEqual([[], []])
})

test('the provider is never made to fetch an address for a worker', async () => {
  const rig = await startRig()
  const url = 'http://elsewhere.invalid/a'
  const statusWith = async (part) => (await complete(rig, { messages: [{ role: 'user', content: [part] }] })).status
  const fetching = [
    { type: 'image_url', image_url: { url } },
    { type: 'video_url', video_url: url },
    { type: 'file', file: { file_data: url } },
    { type: 'tool_result', content: [{ type: 'document', source: { type: 'url', url } }] },
  ]
  const plain = [
    { type: 'text', text: url },
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } },
    { type: 'tool_use', input: { url } },
  ]
  for (const part of fetching) expect(await statusWith(part)).toBe(400)
  expect(rig.model.requests).toEqual([])
  for (const part of plain) expect(await statusWith(part)).toBe(200)
})

describe('nothing is spent uncounted', () => {
  test('a stream passes as it comes, and is estimated when the worker hangs up', async () => {
    let dropped = false
    const provider = await serve((_request, response) => {
      response
        .once('close', () => (dropped = true))
        .write('data: {"choices":[{"delta":{"content":"a"}}]}\n\n'.repeat(20))
    })
    const rig = await startRig({ model: { baseUrl: provider.url } })
    const reader = (await complete(rig)).body.getReader()
    await reader.read()
    await reader.cancel()
    await expect.poll(() => dropped && rig.seen.usage).toEqual([{ input: expect.any(Number), cached: 0, output: 20 }])
    expect(rig.seen.usage[0].input).toBeGreaterThan(150)
  })

  test('a broken stream breaks for the worker too', async () => {
    const rig = await startRig({ script: () => ({ text: 'Half', broken: true }) })
    await expect(complete(rig).then((answer) => answer.text())).rejects.toThrow(TypeError)
    expect(rig.seen.usage[0].input).toBeGreaterThan(150)
  })

  test('only a few requests run at once, and abandoned ones are counted', async () => {
    const { promise: released, resolve: release } = Promise.withResolvers<void>()
    const usage = { input: 9, cached: 0, output: 5000 }
    const rig = await startRig({ script: () => released.then(() => ({ text: 'Late', usage })) })
    const hangUp = new AbortController()
    const abandoned = [true, true, true, false].map((stream) => complete(rig, { stream }, { signal: hangUp.signal }))
    await expect.poll(() => rig.model.requests).toHaveLength(4)
    expect((await complete(rig)).status).toBe(429)
    hangUp.abort()
    await Promise.allSettled(abandoned)
    await expect.poll(() => rig.seen.usage).toHaveLength(3)
    release()
    await expect.poll(() => rig.seen.usage[3]).toEqual(usage)
  })
})

describe('a failure of the system is one Problem, until the model answers again', () => {
  test.each([
    ['a missing key', (rig) => delete rig.variables.DEEPSEEK_API_KEY, 'Set DEEPSEEK_API_KEY'],
    ['a bad key', (rig) => (rig.variables.DEEPSEEK_API_KEY = 'sk-canary-wrong'), 'Put a valid key'],
    ['no balance', (rig) => (rig.model.script = () => fail(402)), 'Top up'],
    ['no quota', (rig) => (rig.model.script = () => fail(429, 'insufficient_quota')), 'Top up'],
    ['an unknown model', (rig) => (rig.model.script = () => fail(400, 'Model Not Exist')), "model's name"],
  ])('%s', async (_name, breakIt, fix) => {
    const rig = await startRig()
    breakIt(rig)
    const answer = await complete(rig)
    expect(answer.status).toBe(403)
    expect(await answer.text()).not.toContain('canary')
    expect([...rig.problems.values()]).toMatchObject([{ key: 'model', fix: expect.stringContaining(fix) }])
    expect([rig.seen.blocked.length, rig.seen.usage]).toEqual([1, []])

    rig.variables.DEEPSEEK_API_KEY = MODEL_KEY
    rig.model.script = () => say('Back')
    await (await complete(rig)).text()
    expect(rig.problems.size).toBe(0)
  })

  test('a busy provider, only once it stays so', async () => {
    const rig = await startRig({ script: () => ({ ...fail(429), retryAfterSeconds: 7 }) })
    const first = await complete(rig)
    expect([first.status, first.headers.get('retry-after'), rig.problems.size]).toEqual([429, '7', 0])
    await rig.model.close()
    for (let i = 0; i < 4; i++) expect((await complete(rig)).status).toBe(502)
    expect(rig.problems.get('model').message).toContain('does not answer')
  })

  test("but an objection to one request is the Ticket's own, passed on without the key", async () => {
    const rig = await startRig({ script: () => fail(400, `Context too long for ${MODEL_KEY}`) })
    expect(await (await complete(rig)).text()).toContain('Context too long for [secret]')
    expect([rig.problems.size, rig.seen.blocked]).toEqual([0, []])
  })
})
