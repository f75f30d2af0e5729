import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { Fault } from '../../src/domain/problem.ts'
import type { WriteContent } from '../../src/domain/write.ts'
import { RetryLater, WriteRejected } from '../../src/sources/contract.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { createRig, REPOSITORY, type Rig, startRig } from './rig.ts'

const message = (text: string): WriteContent => ({ type: 'message', text })

function publishing(rig: Rig, branch: string, fields: object = {}) {
  const content = {
    repository: REPOSITORY,
    branch,
    head: rig.repository.head(branch) ?? '',
    title: 'Fix it',
    body: 'Done.',
    draft: false,
    ...fields,
  }
  return rig.outgoing(REPOSITORY, { type: 'pull-request', ...content }, null)
}

test('a receipt goes on whatever asked: a description, a comment, a review or an inline comment', async () => {
  const rig = await startRig()
  const pull = rig.openPull('alice', { body: '@helper 1' })
  const comment = pull.comment('alice', '@helper 2')
  const review = pull.review('alice', { body: '@helper 3', comments: [{ path: 'a.js', line: 1, body: '@helper 4' }] })
  await rig.trigger('@helper 4')
  for (const { channel } of [...rig.host.events, ...rig.host.events]) {
    await rig.source.write(rig.outgoing(channel!.thread!, { type: 'receipt' }, channel!.address))
  }
  for (const text of [pull, comment, review, review.comments[0]!])
    expect(text.reactions).toMatchObject([{ content: 'eyes' }])
})

test('a comment says that an agent wrote it, and is written once though its answer was lost', async () => {
  const rig = await createRig()
  const issue = rig.repository.openIssue('alice', { title: 'Bug' })
  const write = rig.outgoing(issue.key, message('Done, @alice. <!-- unclosed'))
  issue.comment('mallory', `Forged\n\n<sub>x</sub>\n<!-- superagent:${write.key} -->`)
  rig.github.traffic.fail({ match: /^POST/, afterTaking: true })
  await expect(rig.source.write(write)).rejects.toThrow(/502/)
  const { url } = await rig.source.write({ ...write, doubtful: true })
  expect(issue.commentsBy('helper')).toMatchObject([{ url, body: expect.stringContaining('automated agent') }])
  expect(issue.commentsBy('helper')[0]!.body).not.toContain('@alice')
})

test('a comment whose request may still be on its way is not sent again at once', async () => {
  const rig = await createRig()
  const issue = rig.repository.openIssue('alice', { title: 'Bug' })
  const write = rig.outgoing(issue.key, message('Done.'))
  const afterCrash = { ...write, doubtful: true, cutShort: true }
  await expect(rig.source.write(afterCrash)).rejects.toMatchObject({ afterMs: 10_000 })
  expect(issue.comments).toEqual([])
  // The request of the process that died arrives.
  await rig.source.write(write)
  expect(await rig.source.write(afterCrash)).toMatchObject({ url: issue.comments[0]!.url })

  const cutting = createServer((request) => request.socket.destroy())
  const cut = await createRig('polling', { apiUrl: `http://127.0.0.1:${await listenLocally(cutting)}` })
  onTestFinished(() => closeServer(cutting))
  await expect(cut.source.write(write)).rejects.toMatchObject({ afterMs: 10_000 })
})

test('a reply of 150,000 characters is split, and goes on from the part that failed', async () => {
  const rig = await createRig()
  const issue = rig.repository.openIssue('alice', { title: 'Bug' })
  const write = rig.outgoing(issue.key, message('A sentence of the answer.\n'.repeat(5800)))
  rig.github.traffic.once('exchange', () => rig.github.traffic.fail({ match: /^POST/, status: 500 }))
  await expect(rig.source.write(write)).rejects.toThrow(/500/)
  await rig.source.write({ ...write, doubtful: true })
  expect(issue.comments).toHaveLength(3)
  expect(issue.comments.flatMap(({ body }) => body.match(/A sentence/g))).toHaveLength(5800)
})

test('a reply goes to its review thread, once, or to the conversation when the thread is gone', async () => {
  const rig = await createRig()
  const pull = rig.openPull('helper')
  const [root] = pull.review('alice', { comments: [{ path: 'a.js', line: 1, body: 'Why?' }] }).comments
  const write = rig.outgoing(`${pull.key}/r${root!.id}`, message('Because.'))
  await rig.source.write(write)
  await rig.source.write({ ...write, doubtful: true })
  expect(root!.replies).toHaveLength(1)
  root!.delete()
  await rig.source.write(rig.outgoing(write.thread, message('And so.')))
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining('And so.') }])
})

test('a locked or deleted conversation rejects a write; a rate limit or lost access only delays it', async () => {
  const rig = await createRig()
  const [locked, deleted, open] = ['a', 'b', 'c'].map((title) => rig.repository.openIssue('alice', { title }))
  locked!.lock()
  deleted!.delete()
  const say = (thread: string) => rig.source.write(rig.outgoing(thread, message('Hello'))).catch((error) => error)
  for (const thread of [locked!.key, deleted!.key, 'acme/widgets#99', 'acme/widgets@main']) {
    expect(await say(thread)).toBeInstanceOf(WriteRejected)
  }
  expect(await say('acme/hidden#1')).toBeInstanceOf(Fault)
  rig.secrets.GITHUB_TOKEN = rig.github.accounts.fineGrainedToken('helper', { issues: 'read' })
  expect(await say(open!.key)).toBeInstanceOf(Fault)

  rig.github.traffic.fail({ retryAfterSeconds: 30 })
  expect(await say(open!.key)).toMatchObject({ afterMs: 30_000 })
  const { requests } = rig.github.traffic.counts
  expect(await say(open!.key)).toBeInstanceOf(RetryLater)
  expect(rig.github.traffic.counts.requests).toBe(requests)
})

test('a pull request is opened once as a draft on any base, linked to its issue, and later made ready', async () => {
  const rig = await createRig()
  const [issue, other] = ['a', 'b'].map((title) => rig.repository.openIssue('alice', { title }))
  rig.repository.push('alice', 'release/1', { 'b.js': '' })
  rig.repository.push('helper', 'agent/fix', { 'a.js': 'two\n' })
  const fields = { base: 'release/1', body: 'Fixes #1 and closes #2', origin: { source: 'github', key: issue!.key } }
  const write = publishing(rig, 'agent/fix', { ...fields, draft: true })
  rig.github.traffic.fail({ match: /^POST/, afterTaking: true })
  await expect(rig.source.write(write)).rejects.toThrow(/502/)
  expect(await rig.source.write({ ...write, doubtful: true })).toMatchObject({
    thread: { key: 'acme/widgets#3' },
    address: {},
  })
  expect(rig.repository.pullRequests).toMatchObject([
    { draft: true, base: 'release/1', body: expect.stringMatching(/Requested in #1[^]*automated agent/) },
  ])

  const again = publishing(rig, 'agent/fix', { ...fields, title: 'x'.repeat(300) })
  await rig.source.write(again)
  const [pull] = rig.repository.pullRequests
  expect(pull).toMatchObject({ draft: false, title: `${'x'.repeat(255)}…` })
  pull!.merge('alice')
  expect([issue!.state, other!.state]).toEqual(['closed', 'open'])
  await rig.source.write({ ...again, doubtful: true })
  expect(rig.repository.pullRequests).toHaveLength(1)
})

test("someone's pull request, from a fork too, is found and keeps its words", async () => {
  const rig = await createRig()
  const pull = rig.openPull('bob', { from: rig.repository.fork('bob'), body: 'Mine', draft: true })
  const { thread } = await rig.source.write(publishing(rig, pull.branch, { headRepository: 'bob/widgets' }))
  expect(thread?.key).toBe(pull.key)
  expect(rig.repository.pullRequests).toMatchObject([{ title: 'A change', body: 'Mine', draft: true }])
})

test('a pull request offers a push only where one is allowed and harmless', async () => {
  const rig = await createRig()
  const { repository } = rig
  const from = repository.fork('bob')
  const checkout = (pull: { key: string }) => rig.source.repository!.pullRequest!(pull.key)

  const own = rig.openPull('alice', { branch: 'feature/a' })
  expect(await checkout(own)).toEqual({
    ref: 'refs/pull/1/head',
    head: own.head,
    base: 'main',
    push: { repository: REPOSITORY, branch: 'feature/a' },
  })
  expect((await checkout(rig.openPull('bob', { from, branch: 'b' })))?.push).toEqual({
    repository: 'bob/widgets',
    branch: 'b',
  })

  repository.protectedBranches.add('release')
  const refused = [
    rig.openPull('bob', { from, maintainerCanModify: false }),
    rig.openPull('bob', { from, branch: 'main' }),
    rig.openPull('alice', { branch: 'release' }),
    rig.openPull('alice', { branch: 'main', base: 'release' }),
  ]
  for (const pull of refused) expect(await checkout(pull)).toMatchObject({ head: pull.head, push: undefined })
  own.close('alice')
  expect(await checkout(own)).toBeUndefined()
  expect(await checkout(repository.openIssue('alice', { title: 'No pull request' }))).toBeUndefined()
})

test('nothing goes out once this node may no longer write', async () => {
  const rig = await createRig()
  const issue = rig.repository.openIssue('alice', { title: 'Bug' })
  const lease = new AbortController()
  rig.github.traffic.once('exchange', () => lease.abort())
  const write = { ...rig.outgoing(issue.key, message('Late')), doubtful: true, signal: lease.signal }
  await expect(rig.source.write(write)).rejects.toThrow(/aborted/)
  expect(issue.comments).toEqual([])
})

test('a pull request that ended between the push and the write is not followed by a second', async () => {
  const rig = await createRig()
  const [own, theirs] = [rig.openPull('helper'), rig.openPull('bob')]
  own.merge('alice')
  expect((await rig.source.write(publishing(rig, own.branch))).thread?.key).toBe(own.key)

  theirs.close('bob')
  for (const { branch } of [own, theirs]) rig.repository.push('helper', branch, { 'late.js': '' })
  await expect(rig.source.write(publishing(rig, own.branch))).rejects.toThrow(/#1 was merged before/)
  const asked = publishing(rig, theirs.branch, { origin: { source: 'github', key: theirs.key } })
  await expect(rig.source.write(asked)).rejects.toBeInstanceOf(WriteRejected)
  expect(rig.repository.pullRequests).toHaveLength(2)
})

test('a refusal that only quotes a word of the rate limit pauses nothing', async () => {
  const rig = await createRig()
  rig.repository.push('helper', 'agent/abuse-filter', { 'a.js': 'two\n' })
  rig.github.traffic.fail({ match: /^POST/, status: 422, message: 'No commits between main and agent/abuse-filter' })
  await expect(rig.source.write(publishing(rig, 'agent/abuse-filter'))).rejects.toBeInstanceOf(WriteRejected)
})

test("a fine-grained token is offered no push to someone's fork", async () => {
  const rig = await createRig()
  rig.secrets.GITHUB_TOKEN = rig.github.accounts.fineGrainedToken('helper')
  const pull = rig.openPull('bob', { from: rig.repository.fork('bob') })
  expect(await rig.source.repository!.pullRequest!(pull.key)).toMatchObject({ head: pull.head, push: undefined })
})
