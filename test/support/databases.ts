import { sql } from 'kysely'
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest'
import { openPostgres } from '../../src/store/postgres.ts'
import { startPostgres } from './postgres.ts'
import { sqliteDatabase, type TestDatabase } from './sqlite.ts'

/** Emptying the tables is many times quicker than making a database. */
async function emptiedPostgres(url: string): Promise<TestDatabase> {
  const store = await openPostgres(url)
  const { rows } = await sql<{ name: string }>`
    select tablename as name from pg_tables
    where schemaname = 'public' and tablename not in ('migrations', 'controls')`.execute(store.db)
  const deletes = rows.map(({ name }) => `delete from "${name}";`).join('')
  await sql.raw(`${deletes} update controls set "policyVersion" = null, paused = 0`).execute(store.db)
  await store.close()
  return { open: () => openPostgres(url), discard: () => {} }
}

/** Runs the tests once on SQLite and once on a real PostgreSQL. */
export function onBothDatabases(tests: (emptyDatabase: () => Promise<TestDatabase>) => void): void {
  describe('on SQLite', () => {
    tests(async () => {
      const database = sqliteDatabase()
      onTestFinished(() => database.discard())
      return database
    })
  })
  describe('on PostgreSQL', () => {
    let server: Awaited<ReturnType<typeof startPostgres>>
    let url: string
    beforeAll(async () => {
      server = await startPostgres()
      url = await server.createDatabase()
    })
    afterAll(() => server.stop())
    tests(() => emptiedPostgres(url))
  })
}
