import { expect, it } from 'vitest'
import { bash, call, say, scenes } from '../../src/standins/model/script.ts'
import { runCli, startCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'
import { ask, ticketsOn, withPostgres } from './fleet.ts'

const setUpFleet = withPostgres()

const SCRIPT = scenes([
  {
    when: 'read the note',
    steps: [bash('cat note'), ({ result }) => call('report', { status: 'ready', summary: result }), say('Over.')],
  },
  {
    when: '写一张便条',
    steps: [bash('echo kept across >note'), call('report', { status: 'waiting', summary: 'Written.' }), say('Over.')],
  },
])

it('moves a SQLite deployment to PostgreSQL whole, where its work goes on', async () => {
  const fleet = await setUpFleet(SCRIPT)
  const folder = scratchFolder()
  const single = await startCli(writeConfig(folder, fleet.alone))
  await ask(single, '写一张便条', { thread: 'notes' })
  await expect.poll(ticketsOn(single)).toMatchObject([{ stage: 'waiting' }])
  await Promise.all(Array.from({ length: 600 }, (_, n) => ask(single, `chatter ${n}`, { from: 'mallory' })))
  const [{ id }] = await ticketsOn(single)()
  const paths = [
    '/api/tickets',
    `/api/tickets/${id}/timeline`,
    `/api/tickets/${id}/transcript`,
    '/api/decisions',
    '/api/search?q=便条',
  ]
  const before = await Promise.all(paths.map((path) => single.get(path)))

  const configFile = writeConfig(folder, fleet.settings)
  const run = (...args) => runCli([...args, '--config', configFile], { env: fleet.env })
  expect((await run('migrate', '--to', 'postgres')).stderr).toContain('Another process is using')
  await single.kill('SIGTERM')
  expect((await run('start')).stderr).toContain('migrate --to postgres')
  const { code, stdout } = await run('migrate', '--to', 'postgres', '--json')
  expect([code, JSON.parse(stdout).tables]).toEqual([0, expect.arrayContaining([{ table: 'triggers', rows: 601 }])])

  const node = await fleet.fullNode(folder)
  expect(await Promise.all(paths.map((path) => node.get(path)))).toEqual(before)
  expect(await ask(node, 'chatter 1', { from: 'mallory' })).toMatchObject({ status: 'duplicate' })
  await ask(node, 'read the note', { thread: 'notes' })
  await expect.poll(() => node.get('/api/threads/local:notes/writes').then(JSON.stringify)).toContain('kept across')
})

it('refuses a PostgreSQL database that is in use, and leaves the SQLite one as it was', async () => {
  const fleet = await setUpFleet(SCRIPT)
  await (await fleet.fullNode()).kill('SIGTERM')
  const folder = scratchFolder()
  const single = await startCli(writeConfig(folder, fleet.alone))
  await ask(single, 'hello', { from: 'mallory' })
  await single.kill('SIGTERM')

  const configFile = writeConfig(folder, fleet.settings)
  const { code, stderr } = await runCli(['migrate', '--to', 'postgres', '--config', configFile], { env: fleet.env })
  expect([code, stderr]).toEqual([1, expect.stringContaining('already in use')])
  const again = await startCli(writeConfig(folder, fleet.alone))
  expect((await again.get('/api/decisions')).items).toHaveLength(1)
})
