import Database from 'better-sqlite3'
import { expect, it, onTestFinished, vi } from 'vitest'
import { routes } from '../../src/api/routes.ts'
import { DAY_MS } from '../../src/domain/usage.ts'
import { removeOld } from '../../src/operation/retention.ts'
import { databaseFile } from '../../src/store/sqlite.ts'
import { startInbox } from './rig.ts'

/** Tables that history does not grow, and partial indexes that hold only what is open or are read under a limit. */
const SMALL =
  /^SCAN (?:migrations|effects|controls|problems|nodes|queued|spans|capped|kinds|\d+|CONSTANT)|one_open_attention|assignments_in_line|one_eval_per_thread|decisions_that_refused/
/** Sorts of one record's own rows, of work under way, or of a few rows a day. */
const FEW = /from "(?:problems|citations|subscriptions|queued)"|from "tallies"|with spans|group by "node"/

it('no read and no step of retention scans or sorts a table that grows with history', async () => {
  const prepare = vi.spyOn(Database.prototype, 'prepare')
  onTestFinished(() => prepare.mockRestore())
  const service = await startInbox()
  const ticket = await service.ask('Fix the parser', { thread: 'main' })
  await service.work({ status: 'ready' })
  const { triggerId } = await service.send('mallory', 'Hello')
  const { triggers, ...decision } = (await service.get('/api/decisions')).items[0]
  const ids = { tickets: ticket, threads: 'local:main', triggers: triggerId, decisions: decision.id, sources: 'local' }
  const paths = Object.keys(routes)
    .filter((name) => name.startsWith('GET') && !/events|\.json|\{version|search|why/.test(name))
    .map((name) => name.slice(4).replace(/(\w+)\/\{\w+\}/, (_, kind) => `${kind}/${ids[kind]}`))
  const filters = ['stage=queued', 'outcome=merged', 'q=fix parser'].map((query) => `/api/tickets?${query}`)
  for (const path of [...paths, ...filters, '/api/decisions?kind=ignore', '/api/search?q=main', '/api/why?q=main']) {
    expect((await service.request('GET', path)).status, path).toBe(200)
  }
  await removeOld(service.context, Date.now() + 200 * DAY_MS)

  const statements = new Set(prepare.mock.calls.flat().filter((sql) => /^\s*(?:select|with|delete)/.test(sql)))
  const database = new Database(databaseFile(service.context.config().stateDir), { readonly: true })
  onTestFinished(() => void database.close())
  const costly = [...statements].flatMap((sql) =>
    database
      .prepare(`explain query plan ${sql}`)
      .all((sql.match(/\?/g) ?? []).map(() => 0))
      .filter(
        ({ detail }) => (detail.startsWith('SCAN') && !SMALL.test(detail)) || (/B-TREE/.test(detail) && !FEW.test(sql)),
      )
      .map(({ detail }) => `${detail}: ${sql}`),
  )
  expect(statements.size).toBeGreaterThan(50)
  expect(costly).toEqual([])
})
