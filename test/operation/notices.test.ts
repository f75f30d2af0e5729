import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, it, onTestFinished } from 'vitest'
import { notice } from '../../src/domain/notices.ts'
import { keepRequestersTold } from '../../src/operation/waiting.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { startInbox } from '../server/rig.ts'
import { sqliteDatabase } from '../support/sqlite.ts'
import { threadNamed, World } from '../support/world.ts'

async function startReceiver() {
  const receiver = { status: 200, taken: [], url: '' }
  const server = createServer((incoming, outgoing) => {
    void json(incoming).then((alert) => {
      if (receiver.status === 200) receiver.taken.push(alert)
      outgoing.writeHead(receiver.status).end()
    })
  })
  receiver.url = `http://127.0.0.1:${await listenLocally(server)}/secret-path`
  onTestFinished(() => closeServer(server))
  return receiver
}

const problemKeys = async (service) => (await service.get('/api/status')).problems.map(({ key }) => key)
const saying = (words: string) => (text: string) => text.includes(words)

it('tells the operator once of each Problem and waiting Attention, also across a restart', async () => {
  const receiver = await startReceiver()
  const notify = { channel: 'local:ops', webhookUrlEnv: 'HOOK', afterMinutes: 0 }
  const env = { HOOK: receiver.url }
  const first = await startInbox({ notify }, { env })
  await first.ask('Fix the parser')
  await first.work({ status: 'blocked', question: 'Which one, `@everyone` <!channel>?' })
  first.context.problems.raise('test', 'It broke', 'Mend it')
  const byWebhook = () => receiver.taken.map(({ text }) => text)
  await expect.poll(() => byWebhook().filter((text) => /It broke|Which one/.test(text))).toHaveLength(2)
  // The next Problem is told only after those two are recorded as told.
  first.context.problems.raise('next', 'The next', 'Mend it')
  await expect.poll(() => byWebhook().some(saying('The next'))).toBe(true)
  await first.stop()

  const second = await startInbox({ notify }, { env, folder: first.folder })
  second.context.problems.clear('test')
  second.context.problems.raise('test', 'It broke', 'Mend it')
  second.context.problems.raise('last', 'The last', 'Mend it')
  await expect.poll(() => byWebhook().some(saying('The last'))).toBe(true)
  for (const texts of [byWebhook(), await second.messagesOn('ops')]) {
    expect(texts.filter(saying('DEEPSEEK_API_KEY'))).toHaveLength(1)
    expect(texts.filter(saying('It broke'))).toEqual([expect.stringContaining('Fix: Mend it')])
    expect(texts.filter(saying('Which one'))).toEqual([expect.stringContaining("`Which one, '@everyone' ‹!channel>?`")])
  }
})

it('leaves a young Attention alone, shows a target that fails, and tells it later', async () => {
  const receiver = await startReceiver()
  receiver.status = 500
  const notify = { channel: 'nowhere:ops', webhookUrlEnv: 'HOOK' }
  const service = await startInbox({ notify }, { env: { HOOK: receiver.url } })
  await service.ask()
  await service.work({ status: 'blocked', question: 'Which one?' })
  await expect.poll(() => problemKeys(service)).toEqual(expect.arrayContaining(['notify:channel', 'notify:webhook']))
  receiver.status = 200
  await expect.poll(() => problemKeys(service)).not.toContain('notify:webhook')
  expect(receiver.taken).toContainEqual(
    expect.objectContaining({ problem: expect.objectContaining({ key: 'notify:channel' }) }),
  )
  expect(receiver.taken.filter(({ type }) => type === 'attention')).toEqual([])
})

it('a requester who is kept waiting hears why once, in their language, also across a restart', async () => {
  const settings = { executor: { waitNoticeSeconds: 0.2 } }
  const first = await startInbox(settings)
  await first.ask('修复解析器', { thread: 'one' })
  await expect.poll(() => first.messagesOn('one')).toEqual([notice('waiting-for-model', 'zh')])
  await first.stop()

  const second = await startInbox(settings, { folder: first.folder })
  await second.ask('Fix the lexer', { thread: 'two' })
  await expect.poll(() => second.messagesOn('two')).toEqual([notice('waiting-for-model', 'en')])
  expect(await second.messagesOn('one')).toHaveLength(1)
})

/** The job alone, on an engine whose Problems and workers the test decides. */
async function startWorld() {
  const database = sqliteDatabase()
  const world = await World.open(database)
  world.now = Date.now() - 600_000
  const { store, engine } = world
  const config = () => ({ executor: { maxWorkers: 1, waitNoticeSeconds: 60 } })
  const context = { store, engine, config, log: console, configFile: { onChange: () => () => {} } }
  const stopping = new AbortController()
  const running = keepRequestersTold(context, stopping.signal)
  onTestFinished(async () => {
    stopping.abort()
    await running
    await store.close()
    database.discard()
  })
  return world
}

it('says so when every worker is busy or the disk is short, and not to someone who has just asked', async () => {
  const world = await startWorld()
  await world.send('alice', '@helper fix the parser')
  await world.work()
  await world.send('alice', '@helper fix the lexer', { thread: 'issue-2' })
  const busy = `issue-2: ${notice('waiting-for-worker', 'en')}`
  await expect.poll(() => world.messages()).toEqual([busy])

  await world.engine.raiseProblem({ key: 'disk', message: 'It is full', fix: 'Free some' })
  const earlier = world.now
  world.now = Date.now() + 600_000
  await world.send('alice', '@helper fix the printer', { thread: 'issue-3' })
  world.now = earlier
  await world.send('alice', '@helper fix the reader', { thread: 'issue-4' })
  await expect.poll(() => world.messages()).toEqual([busy, `issue-4: ${notice('waiting-for-disk', 'en')}`])
})

it('a request that the model could not assess is answered, and a follow-up that reached its Ticket is not', async () => {
  const world = await startWorld()
  await world.ticketThatIs('waiting')
  await world.send('alice', 'A detail')
  await world.send('alice', '@helper 你好', { thread: 'chat-1' })
  for (const thread of ['issue-1', 'chat-1'].flatMap((each) => [each, each, each])) {
    await world.engine.failEval((await world.engine.beginEval(threadNamed(thread))).evalId, 'No answer')
  }
  await expect.poll(() => world.messages()).toEqual([`chat-1: ${notice('unavailable', 'zh')}`])
})
