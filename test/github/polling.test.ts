import { expect, test } from 'vitest'
import { Budget } from '../../src/sources/github/api/budget.ts'
import { createRig, pollingFor, REPOSITORY, startRig } from './rig.ts'

const HOUR = 3_600_000

test('50 open pull requests and nothing happening cost no quota', async () => {
  // At the rig's usual pace, the list of pull requests would crowd out the pull requests themselves.
  const rig = await createRig('polling', { polling: { ...pollingFor('polling'), seconds: 0.3 } })
  rig.repository.push('helper', 'work', { 'a.js': 'two\n' })
  rig.github.advance(-HOUR)
  for (let count = 0; count < 50; count++) {
    rig.repository.git.run(['branch', `agent/${count}`, 'work'])
    rig.repository.branchesChanged(rig.github.user('helper'))
    rig.host.subscribe(rig.repository.openPullRequest('helper', { title: 'Work', branch: `agent/${count}` }).key)
  }
  rig.github.advance(HOUR)
  await rig.start()
  await Promise.all(rig.repository.pullRequests.map(({ number }) => rig.asked(new RegExp(`/pulls/${number}$`), 2)))
  const { charged } = rig.github.traffic.counts
  await rig.asked(/./, 400)
  expect(rig.github.traffic.counts.charged).toBe(charged)
})

test('a restart asks again for what it knew at no charge, finds what changed, and has stored no text', async () => {
  const rig = await createRig()
  rig.github.advance(-HOUR)
  const pull = rig.openPull('helper', { body: 'Private words' })
  pull.review('alice', { body: 'Private words' })
  pull.ci({ name: 'test', result: 'success' })
  rig.github.advance(HOUR)
  rig.host.subscribe(pull.key)
  const run = async () => {
    await rig.start()
    await Promise.all([rig.asked(/\/status\?/, 2), rig.asked(/\/pulls\?/, 2)])
    await rig.stop()
  }
  await run()
  const charged: string[] = []
  rig.github.traffic.on('exchange', ({ path, status }) => status !== 304 && charged.push(path))
  await run()
  expect(charged.filter((path) => path.startsWith('/repos/'))).toEqual([])
  expect(JSON.stringify(await rig.host.positions(''))).not.toContain('Private words')

  pull.ci({ name: 'test', result: 'failure' })
  pull.comment('alice', 'While you were out')
  await rig.start()
  await Promise.all([rig.trigger('CI failed'), rig.trigger('you were out')])
})

test("an edited review summary is found on a Ticket's pull request, however far the repository was read", async () => {
  const rig = await startRig()
  const pull = rig.openPull('helper')
  rig.host.subscribe(pull.key)
  const review = pull.review('alice', { body: 'Rename it' })
  await rig.trigger('Rename it')
  rig.advance(HOUR)
  await rig.asked(/\/pulls\?/, 3)
  await rig.stop()
  rig.github.traffic.fail({ match: /\/reviews/, status: 502, times: Infinity })
  review.edit('alice', 'Delete it')
  rig.advance(HOUR)
  await rig.start()
  await rig.asked(/\/pulls\?/, 2)
  rig.github.traffic.heal()
  expect(await rig.trigger('Delete it')).toMatchObject({ kind: 'edit', actor: { name: 'alice' } })
  review.edit('alice', 'Keep it')
  await rig.trigger('Keep it')
  expect(rig.texts).toHaveLength(3)
})

test("a day's downtime is caught up, across pages, past a conversation that fails", async () => {
  const rig = await startRig()
  const pull = rig.openPull('helper')
  rig.host.subscribe(pull.key)
  await rig.stop()
  const issues = Array.from({ length: 40 }, (_, index) =>
    rig.repository.openIssue('alice', { title: `@helper ${index}` }),
  )
  for (let count = 0; count < 120; count++) issues[0]!.comment('alice', `Detail ${count}`)
  pull.review('alice', { body: 'While you were out' })
  rig.advance(24 * HOUR)
  rig.github.traffic.fail({ match: /issues\/7$/, status: 500, times: Infinity })
  await rig.start()
  await expect.poll(() => rig.texts.length).toBe(160)
  await expect.poll(() => rig.host.problems.get('polling')?.message).toMatch(/500/)

  await rig.stop()
  rig.github.traffic.heal()
  await rig.start()
  await rig.trigger('@helper 5')
  expect(rig.texts).toHaveLength(161)
})

test('the 101st comment is found behind a page that did not change', async () => {
  const rig = await startRig()
  const issue = rig.repository.openIssue('alice', { title: 'Long' })
  for (let count = 0; count < 100; count++) issue.comment('bob', 'Talk')
  await rig.filtered(`comment:${issue.comments[99]!.id}`)
  issue.comment('alice', '@helper at last')
  expect((await rig.trigger('at last')).addressed).toBe(true)
})

test('a rate-limit answer stops all requests for as long as it says', async () => {
  const rig = await startRig()
  rig.github.traffic.exhaust(1800)
  await expect.poll(() => rig.host.problems.get('polling')?.message).toMatch(/rate limit/)
  await expect(rig.source.identify!('alice')).rejects.toMatchObject({ afterMs: expect.closeTo(1_800_000, -6) })
  // Those already on their way, of at most four tasks.
  expect(rig.github.traffic.counts.limited).toBeLessThanOrEqual(4)
})

test('polling goes on after a secondary limit, and after a refused token is replaced', async () => {
  const rig = await startRig()
  rig.github.traffic.fail({ retryAfterSeconds: 1 })
  rig.repository.openIssue('alice', { title: '@helper one' })
  await rig.trigger('one')
  rig.github.accounts.revoke(rig.github.token)
  rig.repository.openIssue('alice', { title: '@helper two' })
  await expect.poll(() => rig.host.problems.get('polling')?.fix).toMatch(/Replace the token/)
  rig.secrets.GITHUB_TOKEN = rig.github.accounts.classicToken('helper')
  await rig.trigger('two')
  await expect.poll(() => rig.host.problems.size).toBe(0)
})

test('polling slows while the quota goes faster than the hour', async () => {
  const waitAt = async (remaining: number) => {
    const budget = new Budget(60)
    const headers = { 'x-ratelimit-limit': 5000, 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': 1800 }
    budget.answered('core', headers, 0)
    for (let count = 0; count < 10; count++) await budget.spend('core', false)
    return budget.waitMs()
  }
  expect(await waitAt(2500)).toBe(0)
  expect(await waitAt(250)).toBeGreaterThan(120_000)
})

test('`owner/*` takes in a new repository, and a mention elsewhere is explained by its notification', async () => {
  const rig = await createRig('polling', {
    repositories: ['Acme/*'],
    polling: { seconds: 0.01, requestsPerMinute: 600_000 },
  })
  const elsewhere = rig.github.createRepository('globex/site').openIssue('alice', { title: 'Hi', body: '@helper' })
  await rig.start()
  rig.github.createRepository('acme/New').openIssue('alice', { title: '@helper welcome' })
  expect(await rig.trigger('welcome')).toMatchObject({
    threads: [{ key: 'acme/new#1' }],
    reception: { place: 'acme/New' },
  })
  expect(await rig.source.repository!.names()).toEqual([REPOSITORY, 'acme/New'])
  expect(await rig.filtered(rig.source.locate!(elsewhere.url)!.eventIds[1]!)).toMatch(/not among/)
})

test('a condition is checked again when it falls due, and fires once, across restarts', async () => {
  const rig = await createRig('polling', { conditions: [{ id: 'untriaged', unassignedHours: 4 }] })
  rig.github.advance(-9 * HOUR)
  const backlog = rig.repository.openIssue('mallory', { title: 'Old' })
  rig.github.advance(9 * HOUR)
  await rig.start()
  backlog.comment('mallory', 'Any news?')
  const [waiting, taken, returned] = ['Waiting', 'Taken', 'Returned'].map((title) =>
    rig.repository.openIssue('mallory', { title }),
  )
  await rig.filtered(`opened:${returned!.key}`)
  await rig.stop()

  rig.advance(3 * HOUR)
  taken!.assign('alice', 'alice')
  returned!.assign('alice', 'alice')
  returned!.unassign('alice', 'alice')
  rig.advance(2 * HOUR)
  await rig.start()
  const fired = await rig.trigger('unassigned for 4 hours')
  expect(fired).toMatchObject({ actor: { type: 'none' }, subject: { title: 'Waiting', author: { name: 'mallory' } } })
  expect(rig.source.listens(fired.reception, false)).toBe(true)
  await rig.stop()

  waiting!.comment('mallory', 'Still here')
  rig.advance(3 * HOUR)
  await rig.start()
  await rig.trigger(({ subject }) => subject?.title === 'Returned')
  await expect.poll(() => rig.host.positions('due:')).toEqual({})
  expect(rig.host.events).toHaveLength(2)
})

test('a repository whose pull requests are turned off is still read to the present', async () => {
  const rig = await createRig()
  rig.github.traffic.fail({ match: /\/pulls/, status: 404, times: Infinity })
  await rig.start()
  rig.advance(HOUR)
  const position = () => rig.host.position(`repository:${REPOSITORY}`)
  await expect.poll(position).toSatisfy(({ start, cursor }) => cursor - start >= HOUR - 5000)
})
