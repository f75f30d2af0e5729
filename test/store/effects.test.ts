import { pino } from 'pino'
import { describe, expect, it, onTestFinished } from 'vitest'
import { LocalQueue } from '../../src/effects/local-queue.ts'
import { openSqlite } from '../../src/store/sqlite.ts'
import { scratchFolder } from '../support/service.ts'

async function startQueue(run, { parallel = 2, folder = scratchFolder() } = {}) {
  const store = await openSqlite(folder)
  const queue = new LocalQueue(store, pino({ level: 'silent' }))
  await queue.start({ write: { parallel: () => parallel, run } })
  const stop = () => queue.stop().then(() => store.close())
  onTestFinished(stop)
  const enqueue = (key, more = {}) =>
    store.transact((transaction) => queue.enqueue(transaction, { kind: 'write', key, ...more }))
  const left = async () => (await store.db.selectFrom('effects').select('key').execute()).map(({ key }) => key)
  return { store, queue, enqueue, left, stop, folder }
}

describe('an effect', () => {
  it('runs only if its transaction commits', async () => {
    const ran = []
    const { store, queue, enqueue, left } = await startQueue(async (key) => void ran.push(key))
    const refused = store.transact(async (transaction) => {
      await queue.enqueue(transaction, { kind: 'write', key: 'undone' })
      throw new Error('Refused')
    })
    await expect(refused).rejects.toThrow('Refused')
    await enqueue('kept')
    await expect.poll(left).toEqual([])
    expect(ran).toEqual(['kept'])
  })

  it('never runs twice at once for a key, runs again if asked for meanwhile, and goes first if urgent', async () => {
    const ran = []
    const gate = Promise.withResolvers()
    const { enqueue, left } = await startQueue((key) => (ran.push(key), gate.promise))
    for (const key of ['a', 'a', 'a', 'b', 'c']) await enqueue(key)
    await enqueue('urgent', { urgent: true })
    expect(ran).toEqual(['a', 'b'])
    gate.resolve()
    await expect.poll(left).toEqual([])
    expect(ran).toEqual(['a', 'b', 'urgent', 'a', 'c'])
  })

  it('is run again after a failure', async () => {
    let attempts = 0
    const { enqueue, left } = await startQueue(async () => {
      if (++attempts === 1) throw new Error('Passing trouble')
    })
    await enqueue('a')
    await expect.poll(left).toEqual([])
    expect(attempts).toBe(2)
  })

  it('that a stop cut off runs after the next start, while one that is not due yet waits', async () => {
    const first = await startQueue((_, signal) => new Promise((resolve) => signal.addEventListener('abort', resolve)))
    await first.enqueue('cut off')
    await first.enqueue('tomorrow', { runAt: Date.now() + 86_400_000 })
    await first.stop()
    const ran = []
    const second = await startQueue(async (key) => void ran.push(key), { folder: first.folder })
    await expect.poll(second.left).toEqual(['tomorrow'])
    expect(ran).toEqual(['cut off'])
  })
})
