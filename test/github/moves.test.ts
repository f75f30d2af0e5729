import { expect, test } from 'vitest'
import { WriteRejected } from '../../src/sources/contract.ts'
import { callTool, createRig, DELIVERIES, REPOSITORY, startRig } from './rig.ts'

test.each(DELIVERIES)('by %s, a Ticket goes on hearing from a repository renamed under `owner/*`', async (delivery) => {
  const rig = await startRig(delivery, { repositories: ['acme/*'] })
  const issue = rig.repository.openIssue('alice', { title: 'Bug', body: '@helper fix it' })
  await rig.trigger('fix it')
  rig.host.subscribe(issue.key)
  await rig.stop()
  rig.repository.rename('acme/gadgets')
  issue.comment('alice', 'While you were out')
  await rig.start()
  expect(await rig.trigger('you were out')).toMatchObject({
    threads: [{ key: 'acme/widgets#1' }],
    reception: { place: 'acme/gadgets' },
  })

  rig.repository.rename('acme/gizmos')
  issue.comment('alice', 'And today')
  expect((await rig.trigger('And today')).threads[0].key).toBe('acme/widgets#1')
  rig.repository.openIssue('alice', { title: '@helper a new one' })
  expect((await rig.trigger('a new one')).threads[0].key).toBe('acme/gizmos#2')
  expect(rig.texts).toHaveLength(4)
})

test('a request is one Trigger when a webhook brings the new name and polling still asks by the old one', async () => {
  const rig = await startRig('webhook', {
    repositories: ['acme/*'],
    polling: { seconds: 0.2, requestsPerMinute: 60_000 },
  })
  rig.repository.rename('acme/gadgets')
  rig.repository.openIssue('alice', { title: '@helper fix it' })
  await Promise.all([rig.github.webhooks.settled(), rig.asked(/widgets\/issues\/1\/events/, 2)])
  expect(rig.host.events.map(({ id }) => id)).toEqual(['opened:acme/gadgets#1'])
})

test('a transferred issue is out of reach, even under the same number, and a write to it is rejected', async () => {
  const rig = await createRig()
  const issue = rig.repository.openIssue('alice', { title: 'Bug' })
  issue.transfer(rig.github.createRepository('acme/secret')).comment('alice', 'Private talk')
  const reach = { repository: REPOSITORY, threads: [], ownThreads: [] }
  await expect(rig.source.reads!.read('#1', reach)).rejects.toMatchObject({ code: 'not_found' })
  await expect(rig.source.follow!('#1', reach)).rejects.toMatchObject({ code: 'not_found' })
  const write = rig.outgoing(issue.key, { type: 'message', text: 'Done' })
  await expect(rig.source.write(write)).rejects.toBeInstanceOf(WriteRejected)
})

test.each(DELIVERIES)('by %s, a named repository is heard after a rename and after a transfer', async (delivery) => {
  const rig = await startRig(delivery)
  const issue = rig.repository.openIssue('alice', { title: 'Bug' })
  for (const name of ['acme/gadgets', 'globex/gadgets']) {
    rig.repository.rename(name)
    issue.comment('alice', `@helper now in ${name}`)
    expect(await rig.trigger(name)).toMatchObject({
      threads: [{ key: 'acme/widgets#1' }],
      reception: { place: REPOSITORY },
    })
  }
})

test('a renamed repository is no longer heard once another has taken the configured name', async () => {
  const rig = await startRig('webhook')
  rig.repository.rename('acme/attic')
  rig.repository.openIssue('alice', { title: '@helper one' })
  await rig.trigger('one')
  const successor = rig.github.createRepository(REPOSITORY)
  rig.repository.openIssue('alice', { title: '@helper two' })
  successor.openIssue('alice', { title: 'Bug' }).comment('alice', '@helper three')
  await rig.trigger('three')
  expect(rig.texts).toHaveLength(2)
})

test('a named repository that moves under an `owner/*` is heard once', async () => {
  const rig = await createRig('polling', { repositories: [REPOSITORY, 'globex/*'] })
  rig.repository.rename('globex/widgets')
  expect(await rig.source.repository!.names()).toEqual([REPOSITORY])
})

test.each(DELIVERIES)('by %s, a Ticket goes on hearing after the new name is configured', async (delivery) => {
  const rig = await startRig(delivery)
  const pull = rig.openPull('alice', { body: '@helper fix it' })
  const { reception } = await rig.trigger('fix it')
  rig.host.subscribe(pull.key)
  await rig.stop()
  rig.repository.rename('globex/gadgets')
  rig.options.repositories = ['globex/gadgets']
  await rig.start()
  pull.comment('alice', 'Still there?')
  expect((await rig.trigger('Still there')).threads[0].key).toBe('acme/widgets#1')
  pull.ci({ name: 'test', result: 'failure' })
  expect((await rig.trigger('CI failed')).threads[0].key).toBe('acme/widgets#1')
  expect(rig.source.listens(reception, true)).toBe(true)
  expect(rig.texts).toHaveLength(3)
})

test('after a transfer, a Ticket under the old name still searches, and opens its pull request once', async () => {
  const rig = await createRig()
  rig.repository.openIssue('alice', { title: 'A crash' })
  rig.repository.push('helper', 'work', { 'a.js': 'two\n' })
  rig.repository.rename('globex/gadgets')
  const found = await callTool(rig, 'issue', { action: 'search', query: 'crash' })
  expect(found).toMatchObject({ passages: [{ text: 'A crash', place: REPOSITORY }] })

  const pushed = { repository: REPOSITORY, branch: 'work', head: rig.repository.head('work')! }
  const content = { type: 'pull-request', ...pushed, title: 'Fix', body: 'Done', draft: false } as const
  const write = rig.outgoing(REPOSITORY, content, null)
  for (const doubtful of [false, true]) {
    expect(await rig.source.write({ ...write, doubtful })).toMatchObject({ thread: { key: 'acme/widgets#2' } })
  }
})
