import { once } from 'node:events'
import { request } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { startGitHub } from '../../src/standins/github/github.ts'
import { bash, call, steps } from '../../src/standins/model/script.ts'
import { publish, report, startTeam } from '../executor/team.ts'
import { openTenant } from '../feishu/tenant.ts'
import { startInbox } from '../server/rig.ts'

const MB = 2 ** 20

test('past a limit on requests at once, or on a length, the answer comes before the body is sent', async () => {
  const github = await startGitHub()
  onTestFinished(() => github.close())
  github.createRepository('acme/widgets')
  const hub = { ...github.sourceEntry('acme/widgets'), webhookSecretEnv: 'SECRET' }
  const env = { GITHUB_TOKEN: github.token, SECRET: 'webhook-secret' }
  const service = await startInbox({ sources: { local: { kind: 'inbox' }, hub } }, { env })

  /** Begins so many requests, finishes none, and gives the first answer. */
  function firstAnswer(count: number, path: string, length: number): Promise<number> {
    const headers = { authorization: `Bearer ${service.token}`, 'content-length': length }
    const answers = Array.from({ length: count }, async () => {
      const held = request(service.url + path, { method: 'POST', headers, agent: false }).on('error', () => {})
      onTestFinished(() => void held.destroy())
      held.flushHeaders()
      return (await once(held, 'response'))[0].statusCode
    })
    return Promise.race(answers)
  }
  const unsigned = async () => (await service.request('POST', '/hooks/hub', {})).status
  expect(await firstAnswer(1, '/hooks/hub', 5 * MB + 1)).toBe(413)
  expect(await firstAnswer(1, '/api/sources/local/events', MB + 1)).toBe(413)
  expect(await firstAnswer(9, '/hooks/hub', 5 * MB)).toBe(429)
  expect(await unsigned()).toBe(401)
  expect(await firstAnswer(249, '/hooks/hub', 100)).toBe(429)
  expect(await unsigned()).toBe(429)
  expect(await service.ask()).toMatch(/^t-/)

  const listeners = await Promise.all(Array.from({ length: 101 }, () => service.request('GET', '/api/events')))
  expect(listeners.filter(({ ok }) => !ok).map(({ status }) => status)).toEqual([429])
})

test("a worker's call or commits past a limit are refused with the reason, and its turn goes on", async () => {
  const team = await startTeam(
    steps(
      call('reply', { text: 'x'.repeat(100_001) }),
      call('reply', { text: 'x'.repeat(MB) }),
      bash(`git config core.compression 0; head -c ${101 * MB} /dev/zero > zeros; git add .; git commit -qm Zeros`),
      publish(),
      report('ready'),
    ),
  )
  const ticket = await team.ask('go')
  await ticket.ended()
  expect(team.results().slice(0, 4)).toEqual([
    expect.stringContaining('100000'),
    expect.stringMatching(/too large/i),
    expect.any(String),
    expect.stringContaining('over 100 MB'),
  ])
  expect(await ticket.messages()).toEqual(['All done.'])
})

test('a long Feishu post is cut, and forwards inside forwards are not opened', async () => {
  const { start, team, alice, triggerOf } = await openTenant()
  await start()
  const row = [{ tag: 'text', text: 'A line of a long post' }]
  const content = [[{ tag: 'at', user_id: '@helper' }], ...Array.from({ length: 5000 }, () => row)]
  expect((await triggerOf(team.send(alice, 'post', { content }))).text.length).toBeLessThan(51_000)

  let bundle = team.say(alice, 'The innermost')
  for (let depth = 0; depth < 50; depth++) bundle = team.forward(alice, [bundle])
  const { text } = await triggerOf(team.say(alice, '@helper see this', { replyTo: bundle }))
  expect(text).toContain('Forwarded messages:')
  expect(text).not.toMatch(/^(> ?){3}/m)
})
