import { homedir } from 'node:os'
import { describe, expect, test } from 'vitest'
import { conformanceChecks, MemoryHost, startInstance } from '../../src/sources/conformance/suite.ts'
import inbox from '../../src/sources/inbox/source.ts'

const event = { id: 'e1', thread: 'docs', actor: { id: 'alice' }, text: 'Fix the typo' }

function start(options = {}) {
  const host = new MemoryHost({ name: 'local', baseDir: '/srv/agent' })
  return { host, source: startInstance(inbox, options, host).source }
}

describe('conformance', () => {
  const checks = conformanceChecks({
    kind: inbox,
    pushOnly: true,
    setUp() {
      const sent: object[] = []
      return {
        options: {},
        happen: (text) => void sent.push({ ...event, id: sent.length, text }),
        async deliver(source) {
          for (const body of sent) await source.submit?.(body)
        },
      }
    },
  })
  test.for(checks)('$name', ({ run }) => expect(run()).resolves.toBeUndefined())
})

test("an event is a person's message to the agent on the Thread it names, stored once", async () => {
  const { host, source } = start({ repository: '../widgets' })
  expect(await source.submit(event)).toMatchObject({ status: 'stored' })
  expect(await source.submit(event)).toMatchObject({ status: 'duplicate' })
  expect(host.events).toMatchObject([
    {
      threads: [{ key: 'docs' }],
      actor: { type: 'person', id: 'alice' },
      addressed: true,
      repositories: [{ source: 'local', name: 'widgets' }],
    },
  ])
  expect(host.events[0].chat).toBeUndefined()
})

test('ids given as numbers and CRLF text are read as meant', async () => {
  const { host, source } = start()
  await source.submit({ id: 7, thread: 0, actor: { id: 42, bot: true }, text: 'a\r\nb', addressed: false })
  expect(await source.submit({ ...event, id: '7' })).toMatchObject({ status: 'duplicate' })
  expect(host.events).toMatchObject([
    { id: '7', threads: [{ key: '0' }], actor: { type: 'bot', id: '42' }, text: 'a\nb', addressed: false },
  ])
})

test.for([
  [null, 'invalid', 'body:'],
  [{ ...event, id: undefined }, 'invalid', 'id: Give a string'],
  [{ ...event, id: 2 ** 60 }, 'invalid', 'id:'],
  [{ ...event, thread: 'a\nb' }, 'invalid', 'thread: Must be one line'],
  [{ ...event, thread: 'x'.repeat(201) }, 'invalid', 'thread: At most 200'],
  [{ ...event, actor: 'alice' }, 'invalid', 'actor:'],
  [{ ...event, text: ' \n' }, 'invalid', 'text: Must not be empty'],
  [{ ...event, addressed: 'false' }, 'invalid', 'addressed:'],
  [{ ...event, adressed: false }, 'invalid', 'adressed'],
  [{ ...event, text: 'x'.repeat(100_001) }, 'too_large', 'the limit is 100000'],
])('malformed event %# is refused with its cause, and nothing is stored', async ([body, code, message]) => {
  const { host, source } = start()
  await expect(source.submit(body)).rejects.toMatchObject({ code, message: expect.stringContaining(message) })
  expect(host.events).toEqual([])
})

test.for([
  ['.', 'agent', '/srv/agent'],
  ['../widgets/', 'widgets', '/srv/widgets'],
  ['/git/widgets/.git', 'widgets', '/git/widgets/.git'],
  ['~/code/widgets.git', 'widgets', `${homedir()}/code/widgets.git`],
  ['https://example.com/acme/widgets.git', 'widgets', 'https://example.com/acme/widgets.git'],
  ['git@example.com:widgets.git', 'widgets', 'git@example.com:widgets.git'],
])('the repository %s is named %s', async ([repository, name, url]) => {
  const port = start({ repository }).source.repository
  expect(await port.names()).toEqual([name])
  expect(await port.remote(name)).toEqual({ url })
  await expect(port.remote('another')).rejects.toMatchObject({ code: 'not_found' })
})
