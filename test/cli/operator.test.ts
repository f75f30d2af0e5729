import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { findService } from '../../src/api/service-file.ts'
import { WriteRejected } from '../../src/sources/contract.ts'
import { call, scenes, steps } from '../../src/standins/model/script.ts'
import { startInbox } from '../server/rig.ts'
import { runCli, spawnCli, startCli } from '../support/cli.ts'
import { scratchFolder, startTestService, writeConfig } from '../support/service.ts'
import { localWork } from './local-work.ts'

test('start serves with what is missing shown, keeps a chosen token out of a log, and ends cleanly on SIGTERM', async () => {
  const folder = scratchFolder()
  const env = { SUPERAGENT_TOKEN: 'a-token-that-the-operator-chose' }
  const service = await startCli(writeConfig(folder, {}), { env })
  await service.waitFor(/Still missing[^]*DEEPSEEK_API_KEY.*\n +Fix: /)
  const [signedIn, stranger] = await Promise.all([
    runCli(['status', '--json'], { cwd: folder, env }),
    runCli(['status'], { cwd: folder }),
  ])
  expect(JSON.parse(signedIn.stdout).missing.map(({ key }) => key)).toContain('model-key')
  expect(stranger).toMatchObject({ code: 1, stderr: expect.stringContaining('Set SUPERAGENT_TOKEN') })

  await service.kill('SIGTERM')
  const { code, stdout, stderr } = await service.finished
  expect(code).toBe(0)
  expect(stdout + stderr).not.toContain(env.SUPERAGENT_TOKEN)
  expect(findService(join(folder, 'state'))).toBeUndefined()
})

test('an operator looks at a blocked Ticket, steers it to its end, and stops it', async () => {
  const { settings, env } = await localWork(
    scenes([
      { when: 'Use the staging one', steps: [call('report', { status: 'ready', summary: 'Migrated.' })] },
      { when: 'migrate', steps: [call('report', { status: 'blocked', summary: 'No database\x1b[2J here.' })] },
    ]),
  )
  const service = await startTestService(settings, { env })
  const cli = (...args: string[]) => runCli(args, { cwd: service.folder })
  const asked = await cli('ask', 'migrate \x1b]0;title\x07\x9b31m数据')
  const [{ id, triggerId }] = (await service.get('/api/tickets')).items
  expect(asked).toMatchObject({ code: 4, stderr: expect.stringContaining(`retry ${id}`) })

  const seen = await Promise.all([
    cli('status'),
    cli('tickets'),
    cli('show', id),
    cli('why', triggerId),
    cli('show', id, '--json'),
  ])
  const [status, tickets, show, why, json] = seen.map(({ stdout }) => stdout)
  expect((await cli('why', id)).stdout).toBe(why)
  expect(status).toMatch(new RegExp(`Needs a person\n${id} +blocked`))
  expect(tickets).toMatch(new RegExp(`^ID +STAGE.*\n${id} +blocked .* migrate .*数据\n$`))
  expect(show).toMatch(/Mandate +explicit, from operator[^]*reported blocked: No database/)
  expect(why).toContain(id)
  expect(JSON.parse(json).timeline.length).toBeGreaterThan(2)
  expect([asked, ...seen].map(({ stdout, stderr }) => stdout + stderr).join('')).not.toMatch(/[\p{Cc}--\n]/v)

  const logs = spawnCli(['logs', id, '--follow'], { cwd: service.folder })
  await logs.waitFor(/tool-call report/)
  expect(await cli('tell', id, 'Use the staging one')).toMatchObject({ code: 0 })
  expect(await logs.finished).toMatchObject({ code: 0, stdout: expect.stringContaining('Migrated.') })

  const [stats, approve, unknown] = await Promise.all([cli('stats'), cli('approve', id), cli('stop', '../status')])
  expect(stats.stdout).toContain('1 completed')
  expect(approve).toMatchObject({ code: 5, stderr: `Error: ${id} is not waiting for approval\n` })
  expect(unknown.code).toBe(5)
  expect(JSON.parse((await cli('stop', id, '--json')).stdout).mandateStatus).toBe('withdrawn')
  expect(await cli('retry', id)).toMatchObject({ code: 5, stderr: expect.stringContaining('withdrawn') })
})

test('replay shows what a draft would change, and evaluate applies it once it is in force', async () => {
  const { settings, env } = await localWork(steps())
  const service = await startTestService(settings, { env })
  const cli = (...args: string[]) => runCli(args, { cwd: service.folder })
  const event = { id: '1', thread: 'a', actor: { id: 'bob' }, text: 'fix the greeting' }
  const { triggerId } = await service.post('/api/sources/local/events', event)
  const draft = { ...settings, policy: { sources: { local: { allowed: ['bob'] } } } }
  writeFileSync(join(service.folder, 'draft.yaml'), stringify(draft))
  await expect.poll(async () => (await service.get('/api/decisions')).items).toHaveLength(1)

  const [replay, paused] = [await cli('policy', 'replay', 'draft.yaml'), await cli('pause')]
  expect(replay.stdout).toMatch(/^1 of 1 Decision[^]*ignore → accept .*\n +bob: "fix the greeting"/)
  expect([paused.code, (await service.get('/api/status')).paused]).toEqual([0, true])

  await service.reconfigure(draft)
  const [synced, evaluated] = await Promise.all([cli('policy', 'sync'), cli('evaluate', triggerId), cli('resume')])
  expect([synced.stdout, evaluated.code]).toEqual([expect.stringMatching(/^local +1 allowed/), 0])
  await expect.poll(async () => (await service.get('/api/tickets')).items).toHaveLength(1)
})

test("status offers to resend or dismiss a failed write, and a stopped Ticket's is not sent", async () => {
  const service = await startInbox()
  const cli = (...args: string[]) => runCli(args, { cwd: service.folder })
  const failed = async () => (await service.get('/api/status')).failedWrites
  service.sources.require('local').write = () => Promise.reject(new WriteRejected('It is locked'))
  const ticketId = await service.ask()
  await expect.poll(failed).toHaveLength(1)
  const [{ id }] = await failed()
  expect((await cli('status')).stdout).toMatch(new RegExp(`It is locked\n.* resend ${id}\n.* dismiss ${id}`))
  expect(await cli('resend', id)).toMatchObject({ code: 0 })
  await expect.poll(failed).toMatchObject([{ id, attempts: 2 }])

  await service.post(`/api/tickets/${ticketId}/stop`)
  expect(await cli('resend', id)).toMatchObject({ code: 5, stderr: expect.stringContaining('withdrawn') })
  expect(await cli('dismiss', id)).toMatchObject({ code: 0 })
  expect(await failed()).not.toContainEqual(expect.objectContaining({ id }))
  expect(await cli('dismiss', id)).toMatchObject({ code: 5, stderr: expect.stringContaining('There is no write') })
})
