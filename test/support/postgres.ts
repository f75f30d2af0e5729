import { chownSync, existsSync, globSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import pg from 'pg'
import { pause } from '../../src/support/backoff.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'

/** The folder of PostgreSQL's server programs, which Debian and Homebrew keep off the PATH. */
export function postgresFolder(): string | undefined {
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'initdb'))
  const elsewhere = globSync([
    '/usr/lib/postgresql/*/bin/initdb',
    '/{opt/homebrew,usr/local}/opt/postgresql*/bin/initdb',
  ])
  const initdb = [...onPath, ...elsewhere].find((file) => existsSync(file))
  return initdb && dirname(realpathSync(initdb))
}

/** PostgreSQL refuses to run as root. */
const NOBODY = { uid: 65_534, gid: 65_534 }

/** A server of our own on a free port. Only a benchmark or a crash run needs it `durable`. */
export async function startPostgres({ durable = false, settings = {} } = {}) {
  const programs = postgresFolder()
  if (!programs) throw new Error('PostgreSQL is not installed. `npm test` installs it.')
  const folder = mkdtempSync(join(tmpdir(), 'superagent-postgres-'))
  const asRoot = process.getuid?.() === 0
  if (asRoot) chownSync(folder, NOBODY.uid, NOBODY.gid)
  const options = { cwd: folder, ...(asRoot && NOBODY) }
  const data = join(folder, 'data')
  await execa(
    join(programs, 'initdb'),
    ['-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'],
    options,
  )

  const probe = createServer()
  const port = await listenLocally(probe)
  await closeServer(probe)
  const urlOf = (database: string) => `postgres://postgres@127.0.0.1:${port}/${database}`
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', fsync: durable, ...settings }
  const flags = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])

  async function query(sql: string, database = 'postgres') {
    const client = new pg.Client(urlOf(database))
    await client.connect()
    return client.query(sql).finally(() => client.end())
  }

  async function launch() {
    const server = execa(join(programs ?? '', 'postgres'), ['-D', data, ...flags], { ...options, reject: false })
    let ended: string | undefined
    void server.then(({ stderr }) => (ended = stderr))
    while (!(await query('select 1').catch(() => false))) {
      if (ended !== undefined) throw new Error(`PostgreSQL did not start: ${ended}`)
      await pause(20)
    }
    // SIGQUIT is its immediate shutdown, after which it recovers as from a crash.
    return () => (server.kill('SIGQUIT'), server)
  }

  let halt = await launch()
  let databases = 0
  return {
    query,
    /** Answers the URL of a new, empty database. */
    async createDatabase(): Promise<string> {
      const name = `test_${++databases}`
      await query(`create database ${name}`)
      return urlOf(name)
    },
    async restart(): Promise<void> {
      await halt()
      halt = await launch()
    },
    async stop(): Promise<void> {
      await halt()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
