import { expect, test } from 'vitest'
import { listChats, verifyApp, waitForMessage } from '../../src/sources/feishu/init.ts'
import kind from '../../src/sources/feishu/source.ts'
import { openTenant } from './tenant.ts'

const credentialsOf = ({ options, env }) => ({ ...options, appSecret: env.FEISHU_APP_SECRET })
const failed = (checks) => checks.filter(({ ok }) => !ok)

test.for([
  [{ appId: 'cli_short' }, 'cli_ and 16'],
  [{ chats: { team: 'all' } }, 'starts with oc_'],
  [{ domain: 'open.feishu.cn' }, 'feishu, lark or a URL'],
  [{ appSecretEnv: 'the-secret itself' }, 'name of an environment variable'],
])('the options %j are refused with their fix', ([options, fix]) => {
  expect(kind.options.safeParse({ appId: 'cli_0123456789abcdef', ...options }).error.message).toContain(fix)
})

test("the allowed list is synced from chats' people, however many", async () => {
  const { idle, feishu, alice } = await openTenant()
  const people = Array.from({ length: 230 }, (_, n) => feishu.person(`p${n}`))
  feishu.group('big', [alice, feishu.bot('alerts'), ...people])
  expect(await idle.members({ chat: 'oc_team' })).toEqual([
    { id: 'ou_alice', name: 'alice' },
    { id: 'ou_bob', name: 'bob' },
  ])
  expect(await idle.members({ chat: ['oc_team', 'oc_big'] })).toHaveLength(232)
  await expect(idle.members('writers')).rejects.toMatchObject({ fix: expect.stringContaining('sync: { chat') })
  await expect(idle.identify('alice')).rejects.toMatchObject({ fix: expect.stringContaining('ou_') })
})

test('doctor names a missing scope, a chat without the bot and a wrong repository', async () => {
  const { idle, feishu, team } = await openTenant({ repository: ['github', 'gitlab'] })
  feishu.scopes.delete('im:message:send_as_bot')
  feishu.scopes.delete('im:message.group_msg')
  feishu.scopes.add('im:message.group_msg:readonly')
  team.chat.hasBot = false
  expect(failed(await idle.check())).toMatchObject([
    { name: 'scopes', detail: 'Not granted: im:message:send_as_bot' },
    { name: 'chat oc_team', fix: expect.stringContaining('Add the bot') },
    { name: 'repository gitlab' },
  ])
  expect(feishu.socket.opened).toBe(0)
})

test('doctor is content once a first message has come over the long connection', async () => {
  const { idle, start, feishu, team, alice } = await openTenant()
  await start()
  expect(failed(await idle.check())).toMatchObject([{ name: 'first message' }])
  const message = team.say(alice, '@helper hello')
  await expect.poll(() => feishu.socket.acknowledged, { message: message.text }).toBe(1)
  expect(failed(await idle.check())).toEqual([])
})

test('init verifies an app, lists its chats, and reports the ids of a first message', async () => {
  const { feishu, team, alice } = await openTenant()
  const credentials = credentialsOf(feishu)
  expect(await verifyApp({ ...credentials, appId: 'helper' })).toMatchObject([{ name: 'appId', ok: false }])
  expect(await verifyApp({ ...credentials, appSecret: 'wrong' })).toMatchObject([
    { ok: false, detail: expect.stringContaining('credentials were refused') },
  ])
  expect(await verifyApp(credentials)).toMatchObject([{ ok: true, detail: 'helper' }, { ok: true }, { ok: true }])
  expect(await listChats(credentials)).toContainEqual({ id: 'oc_team', name: 'team' })
  const first = await waitForMessage(credentials, new AbortController().signal, () => team.say(alice, '@helper hello'))
  expect(first).toEqual({ sender: { id: 'ou_alice', name: 'alice' }, chat: { id: 'oc_team', direct: false } })
  await expect.poll(() => [feishu.socket.acknowledged, feishu.socket.connected]).toEqual([1, false])
  const giveUp = new AbortController()
  expect(await waitForMessage(credentials, giveUp.signal, () => giveUp.abort())).toBeUndefined()
})
