import assert from 'node:assert/strict'
import Database, { type Statement } from 'better-sqlite3'
import { databaseFile, WRITER_PRAGMAS } from '../../src/store/sqlite.ts'
import { scratchFolder } from '../harness/folders.ts'
import { CONNECTIONS, type InboxEvent } from '../harness/load.ts'
import { clock } from '../harness/measure.ts'
import { seed, Seeder } from '../harness/seeder.ts'
import { stateDirIn } from '../harness/service.ts'

type Written = [sql: string, parameters: unknown[]]

/** Notes each statement that changes the database. */
function recordWrites(database: Database.Database, note: (written: Written) => void): void {
  const prepare = database.prepare.bind(database)
  database.prepare = ((sql: string) => {
    const statement: Statement = prepare(sql)
    if (statement.readonly) return statement
    const noting = (method: 'run' | 'all') => {
      const original = statement[method].bind(statement)
      return (parameters: unknown[]) => (note([sql, parameters]), original(parameters))
    }
    return Object.assign(statement, { run: noting('run'), all: noting('all') })
  }) as typeof database.prepare
}

/**
 * Events a second, if all that they took were the engine's writes: recorded first, then replayed with the service's
 * settings, and with a commit for as many events as there are connections.
 */
export async function rawSqliteRate(tickets: number, eventsOn: (threads: string[]) => Iterable<InboxEvent>) {
  using recorded = scratchFolder()
  using replayed = scratchFolder()
  const commits: Written[][] = [[]]
  let events = 0
  {
    using seeder = await Seeder.open(recorded.path)
    recordWrites(seeder.database, (written) => commits.at(-1)?.push(written))
    for (const event of eventsOn(await seeder.waitingTickets(tickets))) {
      if (events++ % CONNECTIONS === 0) commits.push([])
      await seeder.receive([event])
      await seeder.sendWrites()
    }
  }

  await seed(replayed.path, async () => {})
  using closing = new DisposableStack()
  const open = (folder: string) => closing.adopt(new Database(databaseFile(stateDirIn(folder))), (each) => each.close())
  const database = open(replayed.path).exec(WRITER_PRAGMAS)
  const statements = new Map(
    [...new Set(commits.flat().map(([sql]) => sql))].map((sql) => [sql, database.prepare(sql)]),
  )
  const commit = database.transaction((writes: Written[] = []) => {
    for (const [sql, parameters] of writes) statements.get(sql)?.run(parameters)
  })
  commit(commits.shift())
  const started = clock()
  for (const writes of commits) commit(writes)
  const ms = clock() - started

  const sizes = `select ${['triggers', 'decisions', 'inputs', 'writes'].map((table) => `(select count(*) from ${table})`).join()}`
  assert.deepEqual(database.prepare(sizes).get(), open(recorded.path).prepare(sizes).get())
  return (events * 1000) / ms
}
