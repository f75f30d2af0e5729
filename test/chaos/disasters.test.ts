import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { databaseFile } from '../../src/store/sqlite.ts'
import { packageFile } from '../../src/support/package-files.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { runCli, startCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

const EVENTS = '/api/sources/local/events'
const MAIN = packageFile('src/cli/main.ts')
const DAY_MS = 86_400_000

const event = (id: number | string, text = `Request ${id}`) => ({ id, thread: id, actor: { id: 'operator' }, text })
const alphabetically = (a: string, b: string) => a.localeCompare(b)
const titlesOf = async (service) =>
  (await service.get('/api/tickets?limit=200')).items.map(({ title }) => title).sort(alphabetically)

/** A deployment that acknowledged 50 requests and was then stopped. With no model key, their Tickets stay queued. */
async function usedDeployment() {
  const folder = scratchFolder()
  const configFile = writeConfig(folder, {})
  const service = await startCli(configFile)
  await Promise.all(Array.from({ length: 50 }, (_, id) => service.post(EVENTS, event(id))))
  const titles = await titlesOf(service)
  expect(titles).toHaveLength(50)
  await service.kill('SIGTERM')
  const start = () => runCli(['start', '--config', configFile])
  return { configFile, titles, start, file: databaseFile(join(folder, 'state')) }
}

test('a damaged file, or one from a newer release, is named as such and left as it is', async () => {
  const { configFile, titles, start, file } = await usedDeployment()
  const sound = readFileSync(file)
  const refusal = async () => {
    const before = readFileSync(file)
    const { code, stderr } = await start()
    expect([code, readFileSync(file).equals(before)]).toEqual([1, true])
    return stderr
  }
  const damage = (table: string) => {
    writeFileSync(file, sound)
    using database = new DisposableStack()
    const open = database.adopt(new Database(file), (each) => each.close())
    const page = open.prepare('select rootpage from sqlite_schema where name = ?').pluck().get(table)
    const size = open.pragma('page_size', { simple: true })
    return Buffer.from(sound).fill('noise', (page - 1) * size, page * size)
  }

  writeFileSync(file, Buffer.from(sound).fill('noise', 0, 100))
  expect(await refusal()).toMatch(/superagent.db is damaged[^]*dsh-superagent restore/)

  writeFileSync(file, damage('problems'))
  expect(await refusal()).toMatch(/superagent.db is damaged[^]*dsh-superagent restore/)

  // Start-up reads little, so damage elsewhere shows when it is met: nothing is acknowledged on top of it.
  writeFileSync(file, damage('threads'))
  const damaged = await startCli(configFile)
  await expect(damaged.get('/api/threads')).rejects.toThrow(/503.*superagent.db is damaged.*restore/)
  await expect(damaged.post(EVENTS, event('more'))).rejects.toThrow(/503.*superagent.db is damaged.*restore/)
  expect(await titlesOf(damaged)).toEqual(titles)
  await damaged.kill('SIGTERM')

  // `start` asks for its own status once it serves.
  writeFileSync(file, damage('usage'))
  const withoutStatus = await startCli(configFile)
  await expect(withoutStatus.get('/api/status')).rejects.toThrow(/503.*is damaged/)
  expect(await titlesOf(withoutStatus)).toEqual(titles)
  await withoutStatus.kill('SIGTERM')
  expect(await withoutStatus.finished).toMatchObject({ code: 0 })

  writeFileSync(file, sound)
  new Database(file).exec('insert into migrations select max(version) + 1 from migrations').close()
  expect(await refusal()).toMatch(/from a newer release[^]*Upgrade/)
  new Database(file).exec('delete from migrations where version = (select max(version) from migrations)').close()
  expect(await titlesOf(await startCli(configFile))).toEqual(titles)
})

async function withGitHub() {
  const github = await startGitHub()
  onTestFinished(() => github.close())
  const repository = github.createRepository('acme/widgets', { writers: ['alice'] })
  return {
    github,
    env: { GITHUB_TOKEN: github.token },
    sources: { github: github.sourceEntry('acme/widgets'), local: { kind: 'inbox' } },
    allowed: { github: { allowed: ['alice'] }, local: { allowed: ['operator'] } },
    ask: (title: string) => repository.openIssue('alice', { title }).comment('alice', '@helper please'),
    listening: () => expect.poll(() => github.traffic.counts.notModified).toBeGreaterThan(0),
  }
}

/** The command with a file system of its own at `folder`, which needs no privilege. It prints its process's id. */
function onSmallDisk(folder: string, bytes: number): string[] {
  const disk = ['--dev-bind', '/', '/', '--size', String(bytes), '--tmpfs', folder, '--die-with-parent']
  return ['bwrap', ...disk, 'sh', '-c', 'echo "pid $$"; exec "$@"', 'sh', process.execPath, MAIN]
}

test('on a full disk events are refused with the reason, none that was acknowledged is lost, and it goes on', async () => {
  const { env, sources, allowed, ask, listening } = await withGitHub()
  const folder = scratchFolder()
  const configFile = writeConfig(folder, { sources, policy: { sources: allowed } })
  const stateDir = join(folder, 'state')
  mkdirSync(stateDir)
  const tooSmall = await runCli(['start', '--config', configFile], { env, command: onSmallDisk(stateDir, 65_536) })
  expect(tooSmall).toMatchObject({ code: 1, stderr: expect.stringMatching(/disk that holds \S+ is full/) })

  const service = await startCli(configFile, { env, command: onSmallDisk(stateDir, 8 * 2 ** 20) })
  const disk = `/proc/${(await service.waitFor(/pid (\d+)/))[1]}/root${stateDir}`
  await listening()
  writeFileSync(join(disk, 'ballast'), Buffer.alloc(5 * 2 ** 20))
  const acknowledged = []
  const refusals = new Set()
  const submit = async (title: string, length: number) => {
    const response = await service.request('POST', EVENTS, event(title, `${title}\n${'x'.repeat(length)}`))
    if (response.ok) acknowledged.push(title)
    else refusals.add(`${response.status} ${(await response.json()).error.message}`)
    return response.ok
  }
  // Several at once, as those share a commit. Then small ones take the last of the room.
  for (let n = 0; refusals.size === 0; n++) await Promise.all([1, 2, 3, 4].map((k) => submit(`${n}.${k}`, 20_000)))
  for (let n = 0; await submit(`Small ${n}`, 0);) n++
  expect([...refusals]).toEqual([expect.stringMatching(/^503 The disk that holds \S+ is full. Free some space/)])
  expect(acknowledged.length).toBeGreaterThan(0)
  const whileFull = ask('Asked while it was full')
  await service.waitFor(/Polling GitHub failed/)
  expect(await titlesOf(service)).toEqual(acknowledged.toSorted(alphabetically))

  // What a crash at this moment would leave.
  const copy = scratchFolder()
  cpSync(disk, join(copy, 'state'), { recursive: true })
  expect(await titlesOf(await startCli(writeConfig(copy, {})))).toEqual(await titlesOf(service))

  rmSync(join(disk, 'ballast'))
  await service.post(EVENTS, event('later'))
  await expect.poll(() => whileFull.reactions).toHaveLength(1)
  expect(await titlesOf(service)).toHaveLength(acknowledged.length + 2)
})

test('when the clock jumps forward and back, every Source is still heard, also across a restart', async () => {
  const { env, sources, allowed, ask, listening } = await withGitHub()
  const feishu = await startFeishu()
  const model = await startModel(assessing(({ text }) => ({ reply: `Heard ${text.split(' ').at(-1)}` })))
  onTestFinished(() => Promise.all([feishu.close(), model.close()]))
  const team = feishu.group('team', [feishu.person('alice')])
  const folder = scratchFolder()
  const configFile = writeConfig(folder, {
    model: { baseUrl: model.url, apiKeyEnv: null },
    // No disk has this much, so no worker starts.
    executor: { minFreeDiskMb: 2 ** 40, waitNoticeSeconds: 10 ** 9 },
    sources: {
      ...sources,
      feishu: { kind: 'feishu', ...feishu.options, chats: { [team.id]: 'mentions' }, pollSeconds: 0.1 },
      clock: { kind: 'schedule', cron: '* * * * * *', instruction: 'Tick' },
    },
    policy: { sources: { ...allowed, feishu: { allowed: ['ou_alice'] } } },
  })
  const offsetFile = join(folder, 'offset')
  const command = [process.execPath, '--import', packageFile('test/chaos/shifted-clock.ts'), MAIN]
  const start = () => startCli(configFile, { command, env: { ...env, ...feishu.env, CLOCK_OFFSET_FILE: offsetFile } })
  const asked = []
  const askEverywhere = () => {
    asked.push(ask('Something'))
    team.say(feishu.person('alice'), `@helper ${asked.length}`)
  }
  const allAnswered = async () => {
    await expect.poll(() => asked.map(({ reactions }) => reactions.length)).toEqual(asked.map(() => 1))
    await expect.poll(() => feishu.sent().map(({ text }) => text)).toEqual(asked.map((_, n) => `Heard ${n + 1}`))
  }

  writeFileSync(offsetFile, '0')
  let service = await start()
  await listening()
  await expect.poll(() => feishu.socket.connected).toBe(true)
  for (const offset of [3 * DAY_MS, 0, -3 * DAY_MS, 0]) {
    writeFileSync(offsetFile, String(offset))
    service.child.kill('SIGUSR2')
    await service.waitFor(new RegExp(`off by ${offset} ms`))
    const jumpedAt = Date.now() + offset
    await service.post(EVENTS, event(`at ${jumpedAt}`))
    askEverywhere()
    await allAnswered()
    const firings = async () => (await service.get('/api/sources/clock/filtered?limit=200')).items.map(({ at }) => at)
    await expect.poll(async () => (await firings()).some((at) => at > jumpedAt && at < jumpedAt + DAY_MS)).toBe(true)

    await service.kill()
    askEverywhere()
    service = await start()
    await allAnswered()
  }
  const { items } = await service.get('/api/tickets')
  const origins = items.map(({ mandate }) => mandate.received.source)
  expect(Object.groupBy(origins, String)).toMatchObject({ github: { length: 8 }, local: { length: 4 } })
})
