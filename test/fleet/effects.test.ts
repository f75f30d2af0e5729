import { pino } from 'pino'
import { expect, onTestFinished, test } from 'vitest'
import { BossQueue } from '../../src/effects/boss-queue.ts'
import { openPostgres } from '../../src/store/postgres.ts'
import { startPostgres } from '../support/postgres.ts'

test('the number of Evals at once follows the configuration, up and down', async () => {
  const server = await startPostgres()
  onTestFinished(() => server.stop())
  const url = await server.createDatabase()
  const store = await openPostgres(url)
  onTestFinished(() => store.close())
  const alone = (_job, signal, run) => run(signal).then(() => true)
  const queue = await BossQueue.open(url, alone, pino({ level: 'silent' }))
  onTestFinished(() => queue.stop())

  let parallel = 1
  let asked = 0
  let running = 0
  const atStart = []
  const gate = Promise.withResolvers()
  const run = async () => {
    atStart.push(++running)
    await gate.promise
    await store.db.selectFrom('controls').selectAll().execute()
    running--
  }
  const idle = { parallel: () => 0 }
  await queue.start({ evaluate: { parallel: () => (asked++, parallel), run }, write: idle, wake: idle })
  for (const key of 'abcdef') await queue.enqueue(store, { kind: 'evaluate', key })
  await expect.poll(() => running).toBe(1)
  parallel = 3
  await expect.poll(() => running).toBe(3)

  parallel = 1
  const before = asked
  await expect.poll(() => asked).toBeGreaterThan(before + 1)
  gate.resolve()
  await expect.poll(() => atStart.length).toBe(6)
  expect(atStart.at(-1)).toBe(1)
})
