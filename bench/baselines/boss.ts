import assert from 'node:assert/strict'
import { join } from 'node:path'
import { startPostgres } from '../../test/support/postgres.ts'
import { Connection } from '../harness/load.ts'
import { until } from '../harness/measure.ts'
import { startNode } from '../harness/processes.ts'

/** As durable as the service: `fsync` and `synchronous_commit` are on. No checkpoint falls into a run. */
const POSTGRES = { durable: true, settings: { shared_buffers: '512MB', max_wal_size: '4GB', jit: 'off' } }

export type Boss = Awaited<ReturnType<typeof startBoss>>

/** boss-server.ts in its own process, on a PostgreSQL server of its own. */
export async function startBoss(...flags: ('--notify' | '--grouped' | '--timed')[]) {
  await using parts = new AsyncDisposableStack()
  const postgres = parts.adopt(await startPostgres(POSTGRES), (each) => each.stop())
  const url = await postgres.createDatabase()
  const child = parts.use(startNode([join(import.meta.dirname, 'boss-server.ts'), '--url', url, ...flags]))
  const port = Number(await child.printed(/listening on (\d+)/))
  const api = parts.use(await Connection.open(port))
  assert.equal(await api.get('/handled'), 0)
  const running = parts.move()
  return {
    ...child,
    port,
    api,
    handled: (count: number) => until('pg-boss has run every job', async () => (await api.get('/handled')) >= count),
    async verify(stored: number): Promise<void> {
      const completed = `select count(*)::int from pgboss.job where state = 'completed'`
      const count = async () => (await postgres.query(completed, new URL(url).pathname.slice(1))).rows[0].count
      await until('pg-boss has completed every job', async () => (await count()) === stored)
      assert.equal(await api.get('/handled'), stored, 'Jobs handled')
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  }
}
