import { describe, expect, test } from 'vitest'
import { excerptOf } from '../../src/sources/github/ci/log.ts'
import type { Result } from '../../src/sources/github/ci/results.ts'
import { verdictOf } from '../../src/sources/github/ci/verdict.ts'
import { createRig, DELIVERIES, startRig } from './rig.ts'

const noise = (lines: number) => Array.from({ length: lines }, (_, index) => `downloading package ${index}`).join('\n')
const LOG = `${noise(3000)}\n\u001b[31mAssertionError: expected 2 to be 3\u001b[0m\n${noise(500)}
##[error]Process completed with exit code 1.\nPost job cleanup.`

describe.each(DELIVERIES)('by %s', (delivery) => {
  test('a head has one result, once all its checks are in, with the part of the log that matters', async () => {
    const rig = await startRig(delivery)
    const pull = rig.openPull('helper')
    pull.ci({ name: 'test', result: 'failure', log: LOG }, { name: 'deploy', result: 'pending', via: 'status' })
    rig.host.subscribe(pull.key)
    await rig.asked(/\/status\?/)
    pull.ci({ name: 'deploy', result: 'failure', via: 'status', log: 'No such bucket' })
    const failure = await rig.trigger('CI failed')
    expect(failure).toMatchObject({ actor: { type: 'none' }, signal: { type: 'ci', head: pull.head, passed: false } })
    expect(failure.text).toMatch(/2 of 2[^]*\nAssertionError: expected 2 to be 3\n[^]*exit code 1[^]*No such bucket/)
    expect(failure.text).not.toContain('Post job')
    expect(failure.text.length).toBeLessThan(7000)

    const old = pull.head
    rig.repository.push('helper', pull.branch, { 'a.js': 'fixed\n' })
    rig.repository.ci(old, { name: 'test', result: 'success' }, { name: 'deploy', result: 'success', via: 'status' })
    pull.ci({ name: 'test', result: 'success' }, { name: 'docs', result: 'skipped' })
    expect((await rig.trigger('CI passed')).signal).toEqual({ type: 'ci', head: pull.head, passed: true })
    expect(rig.host.events).toHaveLength(2)
  })

  test('a conflict is told once', async () => {
    const rig = await startRig(delivery)
    const pull = rig.openPull('helper')
    rig.host.subscribe(pull.key)
    await rig.asked(/\/status\?/)
    rig.repository.push('alice', 'main', { 'a.js': 'theirs\n' })
    expect((await rig.trigger('conflicts with `main`')).signal).toEqual({ type: 'conflict', head: pull.head })
    rig.repository.push('alice', 'main', { 'a.js': 'again\n' })
    pull.ci({ name: 'test', result: 'success' })
    await rig.trigger('CI passed')
    expect(rig.host.events).toHaveLength(2)
  })

  test('under `receive`, a failure on the default branch is a Trigger', async () => {
    const rig = await startRig(delivery, { receive: ['ci'] })
    rig.repository.ci(rig.repository.head()!, { name: 'lint', result: 'failure', via: 'app', log: 'Unused variable' })
    expect(await rig.trigger('Unused variable')).toMatchObject({
      threads: [{ key: 'acme/widgets@main' }],
      reception: { scope: 'ci', everything: true },
    })
  })
})

test('what happened on a pull request long before its Subscription was recorded is picked up', async () => {
  const rig = await startRig()
  const pull = rig.openPull('helper')
  const comment = pull.comment('alice', 'Quick thought')
  pull.ci({ name: 'test', result: 'failure', log: 'boom' })
  await rig.filtered(`comment:${comment.id}`)
  rig.advance(3_600_000)
  await rig.asked(/\/pulls\?/, 3)
  rig.host.subscribe(pull.key)
  await rig.trigger('boom')
  expect(rig.texts[0]).toBe('Quick thought')
})

test('a CI failure outlives a failed log download and a failed commit', async () => {
  const rig = await startRig()
  const pull = rig.openPull('helper')
  pull.ci({ name: 'test', result: 'failure', log: LOG })
  rig.github.traffic.fail({ match: /logs/, status: 502 })
  rig.host.failingCommits = 1
  rig.host.subscribe(pull.key)
  expect((await rig.trigger('CI failed')).text).toContain('AssertionError')
})

test('a fine-grained token, which cannot read check runs, gets the result from Actions', async () => {
  const rig = await createRig()
  rig.secrets.GITHUB_TOKEN = rig.github.accounts.fineGrainedToken('helper')
  const pull = rig.openPull('helper')
  pull.ci({ name: 'test', result: 'failure', log: LOG })
  rig.host.subscribe(pull.key)
  await rig.start()
  expect((await rig.trigger('CI failed')).text).toContain('AssertionError')
  expect(rig.host.problems.size).toBe(0)
})

test('a pass must stand for a while, and a failure waits only so long for the rest', () => {
  const result = (state: Result['state']): Result => ({
    name: state,
    state,
    outcome: state,
    at: 0,
    details: async () => '',
  })
  expect(verdictOf([], 1e9, 0)).toEqual({ settled: false })
  expect(verdictOf([result('passed')], 4000, 10_000)).toEqual({ settled: false, waitMs: 6000 })
  expect(verdictOf([result('passed')], 10_000, 10_000)).toMatchObject({ settled: true, passed: true })
  expect(verdictOf([result('passed'), result('pending')], 1e9, 0)).toEqual({ settled: false })
  expect(verdictOf([result('failed'), result('pending')], 60_000, 0)).toMatchObject({ settled: false })
  expect(verdictOf([result('failed'), result('pending')], 600_000, 0)).toMatchObject({ settled: true, passed: false })
})

test('a short log is given whole', () => {
  expect(excerptOf('npm test\nError: no\n')).toBe('npm test\nError: no')
})

test('a workflow that awaits approval has not failed, and its later failure is told', async () => {
  const rig = await startRig()
  const pull = rig.openPull('helper')
  pull.ci({ name: 'test', result: 'action_required' })
  rig.host.subscribe(pull.key)
  await rig.asked(/actions\/runs\?/, 2)
  pull.ci({ name: 'test', result: 'failure', log: LOG })
  expect((await rig.trigger('CI failed')).text).toContain('AssertionError')
})

test('a CI failure whose log can never be fetched is told without it', async () => {
  const rig = await startRig()
  const pull = rig.openPull('helper')
  pull.ci({ name: 'test', result: 'failure', log: LOG })
  rig.github.traffic.fail({ match: /logs/, status: 502, times: Infinity })
  rig.host.subscribe(pull.key)
  expect((await rig.trigger('CI failed')).text).toMatch(/`test`: failure[^]*could not be fetched/)
})
