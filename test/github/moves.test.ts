import { expect, test } from 'vitest'
import { WriteRejected } from '../../src/sources/contract.ts'
import { createRig, DELIVERIES, REPOSITORY, startRig } from './rig.ts'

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
