import { describe, expect, onTestFinished, test } from 'vitest'
import { conformanceChecks, MemoryHost, startInstance } from '../../src/sources/conformance/suite.ts'
import schedule from '../../src/sources/schedule/source.ts'

describe('conformance', () => {
  const checks = conformanceChecks({
    kind: schedule,
    setUp() {
      // A moment before a firing, so that the Source never sleeps for long.
      let now = Date.parse('2027-01-04T08:59:59.995Z')
      const firings = new Map()
      return {
        options: { cron: '0 * * * *', instruction: 'Tidy up' },
        host: { now: () => now },
        happen(text) {
          firings.set(text, now + 5)
          now += 3_600_000
        },
        tells: (event, text) => event.at === firings.get(text),
      }
    },
  })
  test.for(checks)('$name', ({ run }) => expect(run()).resolves.toBeUndefined())
})

function scheduled(options) {
  let now
  const host = new MemoryHost({ name: 'daily', now: () => now, repositories: { github: ['acme/widgets'] } })
  let instance
  onTestFinished(() => instance.stop())
  /** Starts the Source at that time, and stops it when it has dealt with what is due. */
  async function runAt(time, changed = {}) {
    now = Date.parse(time)
    instance = startInstance(schedule, { instruction: 'List old dependencies', ...options, ...changed }, host)
    await new Promise(setImmediate)
    await instance.stop()
    return instance.source
  }
  return { host, runAt, fired: () => host.events.map(({ id }) => id) }
}

test("a firing is the operator's instruction, on a Thread of its own, answered in the configured Channel", async () => {
  const options = { cron: '0 9 * * *', timezone: 'Asia/Shanghai', channel: 'feishu:oc_1', repository: 'github' }
  const { host, runAt } = scheduled(options)
  await runAt('2027-01-04T00:59:59Z')
  expect(host.events).toEqual([])
  await runAt('2027-01-04T01:00:00Z')
  expect(host.events).toMatchObject([
    {
      threads: [{ key: '2027-01-04T01:00:00Z' }],
      channel: { source: 'feishu', thread: 'oc_1' },
      actor: { type: 'none' },
      addressed: true,
      signal: { type: 'instruction' },
      text: 'List old dependencies',
      repositories: [{ source: 'github', name: 'acme/widgets' }],
    },
  ])
})

test('after downtime only the latest missed firing is made, and a changed schedule has missed none', async () => {
  const { runAt, fired } = scheduled({ cron: '* * * * *' })
  await runAt('2027-01-04T00:00:30Z')
  await runAt('2028-01-04T12:00:00Z')
  await runAt('2028-02-01T12:30:00Z', { cron: '0 * * * *' })
  expect(fired()).toEqual(['2028-01-04T12:00:00Z'])
})

test('firings are skipped, with the reason, for as long as earlier work goes on', async () => {
  const { host, runAt, fired } = scheduled({ cron: '0 * * * *' })
  await runAt('2027-01-04T00:30:00Z')
  await runAt('2027-01-04T01:00:01Z')
  host.busyThreads.add('2027-01-04T01:00:00Z')
  await runAt('2027-01-04T02:00:01Z')
  await runAt('2027-01-04T03:00:01Z')
  host.busyThreads.clear()
  await runAt('2027-01-04T04:00:01Z')
  expect(fired()).toEqual(['2027-01-04T01:00:00Z', '2027-01-04T04:00:00Z'])
  expect(host.filtered.get('2027-01-04T03:00:00Z').filtered).toContain('2027-01-04T01:00:00Z')
})

test.for([
  ['01:30', '30 1 * * *', '2027-11-07'],
  ['02:30', '30 2 * * *', '2027-03-14'],
])('%s fires once on the day that the clocks repeat or skip it', async ([, cron, day]) => {
  const { runAt, fired } = scheduled({ cron, timezone: 'America/New_York' })
  for (let hour = 4; hour < 10; hour++) {
    for (const minute of ['00', '31']) await runAt(`${day}T0${hour}:${minute}:00Z`)
  }
  expect(fired()).toHaveLength(1)
})

test('doctor finds a wrong repository before a firing does', async () => {
  const { runAt } = scheduled({ cron: '0 9 * * *' })
  expect(await (await runAt('2027-01-04T00:00:00Z')).check()).toMatchObject([{ detail: '2027-01-04T09:00:00Z' }])
  expect(await (await runAt('2027-01-04T00:00:00Z', { repository: 'gitlab' })).check()).toMatchObject([{ ok: false }])
})

test.for([
  [{ cron: 'every day' }, 'cron'],
  [{ cron: '0 0 30 2 *' }, 'cron'],
  [{ timezone: 'Beijing' }, 'timezone'],
  [{ instruction: ' ' }, 'instruction'],
])('%j is refused at its key', ([options, key]) => {
  const { error } = schedule.options.safeParse({ cron: '0 9 * * *', instruction: 'Tidy up', ...options })
  expect(error.issues).toMatchObject([{ path: [key] }])
})
