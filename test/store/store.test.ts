import { writeFileSync } from 'node:fs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { openPostgres } from '../../src/store/postgres.ts'
import { findPosition, positionsUnder, savePositions } from '../../src/store/queries/positions.ts'
import { indexTicket, searchTickets } from '../../src/store/queries/search.ts'
import { databaseFile, openSqlite } from '../../src/store/sqlite.ts'
import { onBothDatabases } from '../support/databases.ts'
import { startPostgres } from '../support/postgres.ts'
import { scratchFolder } from '../support/service.ts'

onBothDatabases((emptyDatabase) => {
  async function open() {
    const store = await (await emptyDatabase()).open()
    onTestFinished(() => store.close())
    return store
  }

  it('runs concurrent transactions as if each were alone', async () => {
    const store = await open()
    const increment = () =>
      store.transact(async ({ db }) =>
        savePositions(db, 's', { count: ((await findPosition(db, 's', 'count')) ?? 0) + 1 }),
      )
    await Promise.all(Array.from({ length: 20 }, increment))
    expect(await findPosition(store.db, 's', 'count')).toBe(20)
  })

  it('undoes a transaction that throws, with what it wanted announced, and keeps its neighbours', async () => {
    const store = await open()
    const announced = []
    store.onChange((change) => announced.push(change.id))
    const save = (key) =>
      store.transact(async (transaction) => {
        await savePositions(transaction.db, 's', { [key]: true })
        transaction.changed({ type: 'ticket', id: key })
        if (key === 'b') throw new Error('Refused')
      })
    const results = await Promise.allSettled(['a', 'b', 'c'].map(save))
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled'])
    expect(await positionsUnder(store.db, 's', '')).toEqual({ a: true, c: true })
    expect(new Set(announced)).toEqual(new Set(['a', 'c']))
  })

  it('shows readers nothing before the commit', async () => {
    const store = await open()
    const seen = await store.transact(async ({ db }) => {
      await savePositions(db, 's', { key: 1 })
      return findPosition(store.db, 's', 'key')
    })
    expect(seen).toBeUndefined()
  })

  it('finds Tickets by every word of a query, in Chinese too, newest first', async () => {
    const store = await open()
    const texts = ['Fix the Parser', '修复解析器的错误', 'parser docs, 100%']
    await store.transact(async ({ db }) => {
      for (const [index, text] of texts.entries()) await indexTicket(db, index + 1, text)
    })
    const found = (query) => searchTickets(store.db, query, 10)
    expect(await Promise.all(['PARSER', 'parser fix', '解析器', '错', '解错', '%'].map(found))).toEqual([
      [3, 1],
      [1],
      [2],
      [2],
      [],
      [],
    ])
  })
})

it('a PostgreSQL store names the cause while its server is away, on reads and commands alike', async () => {
  const server = await startPostgres()
  const store = await openPostgres(await server.createDatabase())
  onTestFinished(() => store.close())
  await server.stop()
  const away = { message: expect.stringContaining('PostgreSQL cannot be used'), fix: expect.stringContaining('urlEnv') }
  await expect(store.transact(({ db }) => savePositions(db, 's', { key: 1 }))).rejects.toMatchObject(away)
  await expect(findPosition(store.db, 's', 'key')).rejects.toMatchObject(away)
})

describe('a SQLite store', () => {
  it('is used by one process at a time', async () => {
    const folder = scratchFolder()
    const first = await openSqlite(folder)
    await expect(openSqlite(folder)).rejects.toThrow(`Another process is using ${folder}`)
    await first.close()
    await (await openSqlite(folder)).close()
  })

  it('refuses a database from a newer release', async () => {
    const folder = scratchFolder()
    const store = await openSqlite(folder)
    await store.transact(({ db }) => db.insertInto('migrations').values({ version: 99 }).execute())
    await store.close()
    await expect(openSqlite(folder)).rejects.toMatchObject({
      message: expect.stringContaining('newer release'),
      fix: expect.stringContaining('Upgrade'),
    })
  })

  it('says so when the file is damaged', async () => {
    const folder = scratchFolder()
    writeFileSync(databaseFile(folder), 'not a database'.repeat(500))
    await expect(openSqlite(folder)).rejects.toMatchObject({
      message: expect.stringContaining('damaged'),
      fix: expect.stringContaining('restore'),
    })
  })
})
