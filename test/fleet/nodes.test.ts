import { expect, it, onTestFinished } from 'vitest'
import { startGitHub } from '../../src/standins/github/github.ts'
import { call, say, steps } from '../../src/standins/model/script.ts'
import { runCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'
import { ask, INBOX, ticketsOn, withPostgres } from './fleet.ts'

const setUpFleet = withPostgres()
const ready = (summary: string) => call('report', { status: 'ready', summary })

it('shares Tickets with a worker node, whose load and transcripts any full node serves', async () => {
  const gate = Promise.withResolvers()
  const fleet = await setUpFleet(
    steps(() => gate.promise.then(() => ready('Done.')), say('All finished.'), ready('Done again.')),
  )
  const [full, worker] = await Promise.all([fleet.fullNode(), fleet.workerNode()])
  await ask(full, 'one')
  await ask(full, 'two')
  const load = async () =>
    Object.fromEntries((await full.get('/api/status')).nodes.map((node) => [node.role, node.workers]))
  await expect.poll(load).toEqual({ full: 1, worker: 1 })

  gate.resolve()
  await expect.poll(ticketsOn(full)).toMatchObject([{ outcome: 'completed' }, { outcome: 'completed' }])
  const { id } = (await ticketsOn(full)()).find(({ node }) => node === worker.name)
  await expect.poll(() => full.get(`/api/tickets/${id}/transcript`).then(JSON.stringify)).toContain('All finished.')

  // Both nodes are idle, and it goes back to the one that has its directory.
  await full.post(`/api/tickets/${id}/inputs`, { text: 'One more thing.' })
  await expect.poll(() => full.get(`/api/tickets/${id}`)).toMatchObject({ state: 'ended', node: worker.name })
  const { assignments } = await full.get(`/api/tickets/${id}`)
  expect(assignments.map(({ node }) => node)).toEqual([worker.name, worker.name])
})

it('moves a polling Source to another node when its own dies', async () => {
  const github = await startGitHub()
  onTestFinished(() => github.close())
  const repository = github.createRepository('acme/widgets', { files: { a: 'a' }, writers: ['alice'] })
  const settings = {
    sources: { github: github.sourceEntry('acme/widgets') },
    policy: { sources: { github: { allowed: ['alice'] } } },
  }
  const fleet = await setUpFleet(steps(ready('Done.')), settings, { GITHUB_TOKEN: github.token })
  const first = await fleet.fullNode()
  const before = repository.openIssue('alice', { title: 'Before', body: '@helper look' })
  await expect.poll(() => before.commentsBy('helper')).toHaveLength(1)
  const second = await fleet.fullNode()

  await first.kill()
  const after = repository.openIssue('alice', { title: 'After', body: '@helper look' })
  await expect.poll(() => after.commentsBy('helper')).toHaveLength(1)
  expect(before.commentsBy('helper')).toHaveLength(1)
  await expect.poll(async () => (await second.get('/api/status')).nodes).toMatchObject([{ name: second.name }])
})

it("gives a frozen node's Ticket to another, and takes nothing from the first when it comes back", async () => {
  const thawed = Promise.withResolvers()
  let requests = 0
  const late = () => thawed.promise.then(() => ready('From the frozen node.'))
  const fleet = await setUpFleet(steps(() => (++requests === 1 ? late() : ready('From the other node.')), say('Over.')))
  const frozen = await fleet.fullNode()
  await ask(frozen, 'work')
  await expect.poll(() => requests).toBe(1)
  const other = await fleet.fullNode()

  frozen.child.kill('SIGSTOP')
  thawed.resolve()
  await expect.poll(ticketsOn(other)).toMatchObject([{ outcome: 'completed', node: other.name }])
  const spent = fleet.model.requests.length
  frozen.child.kill('SIGCONT')
  await expect.poll(async () => (await other.get('/api/status')).nodes).toHaveLength(2)
  await frozen.kill('SIGTERM')

  const writes = JSON.stringify(await other.get('/api/threads/local:work/writes'))
  expect([writes.includes('From the other node.'), writes.includes('From the frozen node.')]).toEqual([true, false])
  expect(fleet.model.requests).toHaveLength(spent)
})

it('goes on after PostgreSQL restarts in the middle of a turn', async () => {
  let requests = 0
  const fleet = await setUpFleet(steps(() => (++requests === 1 ? new Promise(() => {}) : ready('Done.')), say('Over.')))
  const node = await fleet.fullNode()
  await ask(node, 'work')
  await expect.poll(() => requests).toBe(1)
  await fleet.server.restart()
  await expect.poll(ticketsOn(node)).toMatchObject([{ outcome: 'completed' }])
})

it('acts on the Policy whose file changed last, and a pause holds every node', async () => {
  const fleet = await setUpFleet(steps(ready('Done.')))
  const [changed, stale] = await Promise.all([fleet.fullNode(), fleet.fullNode()])
  const version = async (node) => (await node.get('/api/status')).policy.version
  const before = await version(stale)
  writeConfig(changed.folder, { ...fleet.settings, policy: { sources: { local: { allowed: ['carol'] } } } })
  await expect.poll(() => version(stale)).not.toBe(before)
  await expect
    .poll(() => changed.get('/api/status').then(JSON.stringify))
    .toContain(`on ${stale.name} has another Policy`)

  await stale.kill('SIGTERM')
  const restarted = await fleet.fullNode(stale.folder)
  await restarted.post('/api/policy/sync')
  await changed.post('/api/pause')
  await ask(restarted, 'by the operator')
  const { triggerId } = await ask(restarted, 'by carol', { from: 'carol' })
  expect((await restarted.get(`/api/triggers/${triggerId}`)).disposition.state).toBe('queued')
  await changed.post('/api/resume')
  await expect.poll(ticketsOn(restarted)).toMatchObject([{ title: 'by carol', outcome: 'completed' }])
})

it('refuses a worker node that has no database to share', async () => {
  const { code, stderr } = await runCli(['start', '--role', 'worker', '--config', writeConfig(scratchFolder(), INBOX)])
  expect([code, stderr]).toEqual([1, expect.stringContaining('database.urlEnv')])
})
