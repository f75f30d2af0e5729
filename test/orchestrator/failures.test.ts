import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { after, fail } from '../../src/standins/model/script.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { policyWith, TYPOS } from '../support/world.ts'
import { CHAT, decide, KEY, mainSession, WORK } from './main-session.ts'
import { assessing } from './scripted.ts'

const NEVER = () => ({ ...decide(WORK), delayMs: 600_000 })
const ACCEPT = assessing(() => WORK)

describe('an Eval', () => {
  test('that times out three times is unavailable, and can be run again', async () => {
    const settings = { orchestrator: { timeoutSeconds: 0.05 } }
    const { world, model, context, hear, evaluate } = await mainSession({ script: NEVER, settings })
    const id = await hear('alice', '@helper fix the parser')
    await evaluate()
    expect((await world.disposition(id)).state).toBe('queued')
    await evaluate()
    expect(await world.decisions(id)).toMatchObject([
      { kind: 'unavailable', reason: expect.stringMatching(/0.05 sec/) },
    ])

    context.config().orchestrator.timeoutSeconds = 90
    model.script = ACCEPT
    await world.engine.evaluateAgain(id)
    await evaluate()
    expect(await world.tickets()).toHaveLength(1)
  })

  const interruptions = {
    'a change of Policy': ({ world }) => world.engine.adoptPolicy(policyWith({ mode: 'auto' })),
    'a stop of the service': ({ stopping }) => stopping.abort(),
  }
  test.each(Object.entries(interruptions))('gives way at once to %s, using no attempt', async (_, interrupt) => {
    const { world, model, evaluate, evals } = await mainSession({ script: NEVER })
    const stopping = new AbortController()
    await world.send('alice', '@helper fix the parser', CHAT)
    const running = evaluate(CHAT.thread, stopping.signal)
    await expect.poll(() => model.requests.length, { interval: 5 }).toBe(1)
    await interrupt({ world, stopping })
    await running
    expect(await world.store.db.selectFrom('queued').select('attempts').execute()).toEqual([{ attempts: 0 }])

    model.script = ACCEPT
    await evaluate()
    expect(await evals()).toMatchObject([{ state: 'discarded' }, { state: 'decided' }])
    expect((await world.ticket()).mandate.policyVersion).toBe((await world.engine.controls()).policyVersion)
  })

  test('gives way at once to a stop command', async () => {
    const { world, model, evaluate } = await mainSession({ script: NEVER })
    await world.send('alice', '@helper fix the parser', CHAT)
    const running = evaluate()
    await expect.poll(() => model.requests.length, { interval: 5 }).toBe(1)
    await world.send('alice', '@helper stop', CHAT)
    await running
    expect(await world.tickets()).toEqual([])
  })

  test("takes no model call for inferred candidates once the day's budget is used up, but hears a request", async () => {
    const { model, hear, evals } = await mainSession({
      policy: policyWith({ rules: [TYPOS] }),
      settings: { limits: { tokensPerDay: 10 } },
    })
    await hear('alice', 'A typo', { thread: 'chat-1' })
    await hear('alice', 'Another typo', { thread: 'chat-2' })
    await hear('alice', '@helper hello', { thread: 'chat-3' })
    expect(model.requests).toHaveLength(2)
    expect(await evals()).toMatchObject([
      { state: 'decided' },
      { state: 'failed', error: expect.stringContaining('token budget') },
      { state: 'decided' },
    ])
  })
})

describe('the model', () => {
  test.each([
    ['a missing key', { env: {} }, 'DEEPSEEK_API_KEY is not set'],
    ['a refused key', { env: { DEEPSEEK_API_KEY: 'sk-a-wrong-key' } }, 'refused the key'],
    ['an empty balance', { script: () => fail(402) }, 'balance'],
  ])('with %s is one Problem, however many Threads meet it', async (_, options, cause) => {
    const { hear, problems, evals } = await mainSession(options)
    await hear('alice', '@helper one', { thread: 'chat-1' })
    await hear('bob', '@helper two', { thread: 'chat-2' })
    expect(await problems()).toMatchObject([{ key: 'model', message: expect.stringContaining(cause) }])
    expect(JSON.stringify([await problems(), await evals()])).not.toContain('sk-a-wrong-key')
  })

  test('that breaks off is a Problem only once that goes on, and until it answers', async () => {
    const { model, hear, evaluate, problems } = await mainSession()
    await hear('alice', '@helper hello')
    model.script = () => ({ broken: true })
    await hear('alice', '@helper hello?')
    await evaluate()
    expect(await problems()).toEqual([])
    await evaluate()
    expect(await problems()).toMatchObject([{ message: expect.stringContaining('does not answer') }])
    model.script = assessing()
    await hear('alice', '@helper hello again')
    expect(await problems()).toEqual([])
  })

  test('is asked again within the Eval when it is busy', async () => {
    const busy = [429, 503].map((status) => ({ ...fail(status), retryAfterSeconds: 0 }))
    const { hear, evals } = await mainSession({ script: after(busy, ACCEPT) })
    await hear('alice', '@helper fix the parser')
    expect(await evals()).toMatchObject([{ state: 'decided' }])
  })

  test('that refuses one request fails that Eval, and is no Problem', async () => {
    const { hear, evals, problems } = await mainSession({ script: () => fail(400, `Content risk, ${KEY}`) })
    await hear('alice', '@helper hello')
    expect(await evals()).toMatchObject([{ error: 'The model refused the request (400): Content risk, [secret]' }])
    expect(await problems()).toEqual([])
  })

  test('may need no key, count no tokens, garble its arguments and want its reasoning back', async () => {
    const requests = []
    const answers = ['{"answers": [', JSON.stringify(decide(WORK).calls[0].args)]
    const server = createServer((request, response) => {
      void json(request).then((body) => {
        requests.push({ body, authorization: request.headers.authorization })
        const tool_calls = [{ id: 'call', type: 'function', function: { name: 'decide', arguments: answers.shift() } }]
        const message = { role: 'assistant', content: null, reasoning_content: 'Let me see.', tool_calls }
        response.setHeader('content-type', 'application/json')
        response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'tool_calls' }] }))
      })
    })
    const baseUrl = `http://127.0.0.1:${await listenLocally(server)}/v1`
    onTestFinished(() => closeServer(server))
    const { hear, evals } = await mainSession({ settings: { model: { baseUrl, apiKeyEnv: null } } })
    await hear('alice', '@helper fix the parser')
    expect(requests[1].authorization).toBeUndefined()
    expect(requests[1].body.messages.slice(2)).toMatchObject([
      { reasoning_content: 'Let me see.', tool_calls: [{ function: { arguments: '{}' } }] },
      { tool_call_id: 'call', content: expect.stringContaining('not valid JSON') },
    ])
    const [{ state, input }] = await evals()
    expect([state, input > 1000]).toEqual(['decided', true])
  })
})
