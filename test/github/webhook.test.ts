import { createRequire } from 'node:module'
import { sign } from '@octokit/webhooks-methods'
import { expect, test } from 'vitest'
import { createRig, type Rig, SECRET, startRig } from './rig.ts'

const require = createRequire(import.meta.url)
const definitions = require('@octokit/webhooks-examples')
const examplesOf = (event: string) => definitions.find(({ name }) => name === event).examples

async function deliver(rig: Rig, event: string, body: string, secret = SECRET): Promise<number> {
  const headers = { 'x-github-event': event, 'x-hub-signature-256': await sign(secret, body) }
  return (await rig.source.webhook!(new Request('http://service.invalid', { method: 'POST', headers, body }))).status
}

test("every one of GitHub's example payloads is taken, and those about a conversation have it read", async () => {
  const all = definitions.flatMap(({ name, examples }) => examples.map((payload) => ({ name, payload })))
  const names = all.flatMap(({ payload }) => payload.repository?.full_name ?? [])
  const rig = await createRig('webhook', { repositories: [...new Set(names)] })
  const paths: string[] = []
  rig.github.traffic.on('exchange', ({ path }) => paths.push(path))
  const refused: string[] = []
  const unread: string[] = []
  for (const { name, payload } of all) {
    paths.length = 0
    if ((await deliver(rig, name, JSON.stringify(payload))) !== 202) refused.push(`${name}.${payload.action}`)
    if (!/^pull_request(_review(_comment)?)?$/.test(name)) continue
    if (!paths.includes(`/repos/${payload.repository.full_name}/issues/${payload.pull_request.number}`))
      unread.push(name)
  }
  expect(all.length).toBeGreaterThan(300)
  expect({ refused, unread }).toEqual({ refused: [], unread: [] })
})

test('an example comment and issue become Triggers from their payloads alone, also sent as a form', async () => {
  const created = examplesOf('issue_comment').find(({ action }) => action === 'created')
  const opened = examplesOf('issues').find(({ action }) => action === 'opened')
  const rig = await createRig('webhook', { repositories: ['codertocat/*'], receive: ['issues', 'comments'] })
  expect(await deliver(rig, 'issues', JSON.stringify(opened))).toBe(202)
  expect(
    await deliver(rig, 'issue_comment', new URLSearchParams({ payload: JSON.stringify(created) }).toString()),
  ).toBe(202)
  expect(rig.host.events).toMatchObject([
    { id: 'opened:codertocat/hello-world#1', subject: { title: opened.issue.title, text: opened.issue.body } },
    { id: `comment:${created.comment.id}`, text: created.comment.body, actor: { id: String(created.comment.user.id) } },
  ])
})

test('a bad signature or a malformed event gets a 4xx and changes nothing', async () => {
  const rig = await startRig('webhook')
  rig.github.webhooks.copies = 0
  rig.repository.openIssue('alice', { title: '@helper 修复' })
  const { body } = rig.github.webhooks.deliveries[0]!
  expect(await deliver(rig, 'issues', body, 'another-secret')).toBe(401)
  expect((await rig.source.webhook!(new Request('http://service.invalid', { method: 'POST', body }))).status).toBe(401)
  for (const malformed of ['{', 'null', '{"action":"opened"}', body.replace('"number":1', '"number":"1"')]) {
    expect(await deliver(rig, 'issues', malformed)).toBe(400)
  }
  expect([rig.host.events, rig.host.filtered.size]).toEqual([[], 0])

  rig.host.failingCommits = 1
  expect(await deliver(rig, 'issues', body)).toBe(503)
  expect(await deliver(rig, 'issues', body)).toBe(202)
  expect(rig.texts).toEqual(['@helper 修复'])
})
