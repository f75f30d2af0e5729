import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { WriteRejected } from '../../src/sources/contract.ts'
import { startTestService } from '../support/service.ts'
import { installPlatform } from './platform.ts'

const FORUM = { forum: { kind: './forum.mjs' } }
const allowing = (part, sources = FORUM) => ({ sources, policy: { sources: { forum: part } } })

async function start(settings, platform = installPlatform(), env = {}) {
  const service = await startTestService(settings, { folder: platform.folder, env })
  let asked = 0
  return {
    ...service,
    platform,
    problems: async () => (await service.get('/api/status')).problems.map(({ message }) => message).join('\n'),
    /** Whether a request by that account is accepted. */
    async heeds(id: string) {
      const triggerId = await platform.say(id, `request ${service.url} ${++asked}`)
      return (await service.get(`/api/triggers/${triggerId}`)).disposition.ticketIds.length > 0
    },
  }
}

describe('a plugin', () => {
  it('may be an npm package installed beside the configuration', async () => {
    const platform = installPlatform()
    const folder = join(platform.folder, 'node_modules', 'superagent-forum')
    mkdirSync(folder, { recursive: true })
    const exports = { '.': { import: './index.js' } }
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ name: 'superagent-forum', type: 'module', exports }))
    writeFileSync(join(folder, 'index.js'), "export { default } from '../../forum.mjs'")
    const service = await start(allowing({ allowed: ['alice'] }, { forum: { kind: 'superagent-forum' } }), platform)
    expect(await service.heeds('1')).toBe(true)
  })

  it('that is missing or misconfigured is shown, takes nothing else down, and runs once it is mended', async () => {
    const broken = { ...FORUM, typo: { kind: 'githab' }, wrong: { kind: './forum.mjs', size: 'large' } }
    const service = await start(allowing({ allowed: ['alice'] }, broken))
    await expect.poll(service.problems).toMatch(/typo is not running: The kind "githab" cannot be loaded/)
    await expect.poll(service.problems).toMatch(/sources\.wrong\.size: .*a number/)
    expect(await service.heeds('1')).toBe(true)

    await service.reconfigure(allowing({ allowed: ['alice'] }, { ...FORUM, wrong: { kind: './forum.mjs', size: 1 } }))
    await expect.poll(service.problems).not.toMatch(/is not running/)
    expect(service.platform.runs).toBe(2)
  })

  it('whose run throws is shown and run again', async () => {
    const platform = installPlatform()
    platform.run = () => Promise.reject(new Error('The socket broke'))
    const service = await start(allowing({}), platform)
    await expect.poll(service.problems).toContain('forum is not receiving: The socket broke')
    await expect.poll(() => platform.runs).toBeGreaterThan(1)
  })
})

describe('the allowed list', () => {
  it('keeps a name with the account that had it, so a login registered anew gains nothing', async () => {
    const first = await start(allowing({ allowed: ['alice'] }))
    expect(await first.heeds('1')).toBe(true)
    await first.stop()
    first.platform.accounts.alice = '666'
    const second = await start(allowing({ allowed: ['alice'] }), first.platform)
    await second.post('/api/policy/sync')
    expect([await second.heeds('1'), await second.heeds('666')]).toEqual([true, false])
  })

  it.for([{ allowed: ['alice'] }, { sync: 'writers' }])(
    'holds intake while a listed person could be taken for a stranger: %j',
    async (part) => {
      const platform = Object.assign(installPlatform(), { down: true, writers: ['1'] })
      const service = await start(allowing(part), platform)
      await expect(service.heeds('1')).rejects.toThrow('The platform is down')
      platform.down = false
      expect(await service.heeds('1')).toBe(true)
    },
  )

  it('shows a sync that the platform denies, and heeds those listed by name', async () => {
    const service = await start(allowing({ allowed: ['bob'], sync: 'readers' }))
    expect(await service.heeds('2')).toBe(true)
    await expect.poll(service.problems).toContain('Only writers can be synced')
  })

  it('shows a name that nobody has, and heeds the others', async () => {
    const service = await start(allowing({ allowed: ['alicia', 'bob'] }))
    expect(await service.heeds('2')).toBe(true)
    await expect.poll(service.problems).toContain('Nobody is called alicia')
  })

  it('follows a sync with a new Policy version, and keeps the last list when a sync fails', async () => {
    const service = await start(allowing({ sync: 'writers' }))
    const { version } = await service.post('/api/policy/sync')
    service.platform.writers = ['7']
    expect((await service.post('/api/policy/sync')).version).not.toBe(version)
    service.platform.down = true
    expect(await service.post('/api/policy/sync')).toMatchObject({
      sources: [{ allowed: 1, errors: ['The platform is down'] }],
    })
    expect(await service.heeds('7')).toBe(true)
  })

  it('loses a name as soon as the file does, even while the platform is down', async () => {
    const service = await start(allowing({ allowed: ['alice', 'bob'] }))
    expect(await service.heeds('1')).toBe(true)
    service.platform.down = true
    await service.reconfigure(allowing({ allowed: ['bob'] }))
    expect([await service.heeds('1'), await service.heeds('2')]).toEqual([false, true])
  })
})

describe('a write', () => {
  it('that fails is tried again under the same key, as doubtful, and shown if that goes on', async () => {
    const service = await start(allowing({ allowed: ['alice'] }))
    const { platform } = service
    platform.write = () => Promise.reject(new Error('502 from the platform'))
    await service.heeds('1')
    await expect.poll(service.problems).toContain('forum is not taking writes: 502 from the platform')
    platform.write = async () => ({})
    await expect.poll(service.problems).not.toContain('not taking writes')
    expect(new Set(platform.writes.map(({ key }) => key)).size).toBe(1)
    expect(platform.writes.slice(0, 2).map(({ doubtful }) => doubtful)).toEqual([false, true])
  })

  it('that is rejected is recorded and blocks nothing, and no write carries a secret', async () => {
    const service = await start(allowing({}), installPlatform(), { FORUM_TOKEN: 'a "quoted" secret' })
    const { platform, context } = service
    const secret = platform.hosts.forum.secret('FORUM_TOKEN')
    platform.write = async ({ content }) =>
      content.text === 'First' ? Promise.reject(new WriteRejected('Locked')) : {}
    const channel = { threadId: 'forum:topic', address: null }
    await context.engine.announce(channel, 'one', 'First')
    await context.engine.announce(channel, 'two', `It is ${secret}.`)
    await expect.poll(() => platform.writes.map(({ content }) => content.text)).toEqual(['First', 'It is [secret].'])
    await expect.poll(() => service.get('/api/status').then(JSON.stringify)).toContain('Locked')
  })
})
