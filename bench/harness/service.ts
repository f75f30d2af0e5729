import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { stringify } from 'yaml'
import { databaseFile } from '../../src/store/sqlite.ts'
import { builtCommand } from './folders.ts'
import { Connection, TOKEN } from './load.ts'
import { clock, until } from './measure.ts'
import { startNode } from './processes.ts'
import { PERSON } from './traffic.ts'

export type Service = Awaited<ReturnType<typeof startService>>

/** One slot, which a stand-in agent takes and keeps. Further Tickets queue, and no agent competes for the cores. */
export const HELD_WORKER = {
  maxWorkers: 1,
  sandbox: 'none',
  spare: false,
  waitNoticeSeconds: 3600,
  agent: { command: [process.execPath, join(import.meta.dirname, 'holding-agent.ts')] },
}

/** The inbox, printing the time at which each write reaches it. */
export const TIMED_INBOX = { local: { kind: join(import.meta.dirname, 'timed-inbox.ts') } }

export const stateDirIn = (folder: string) => join(folder, 'state')

/** The built command's `start` in a process of its own, with an inbox `local` on which PERSON is listed. */
export async function startService(folder: string, settings: object = {}, env: NodeJS.ProcessEnv = {}) {
  const configFile = join(folder, 'superagent.yaml')
  const defaults = {
    stateDir: stateDirIn(folder),
    server: { port: 0 },
    model: { baseUrl: 'http://127.0.0.1:9', apiKeyEnv: null },
    executor: HELD_WORKER,
    sources: { local: { kind: 'inbox' } },
    policy: { sources: { local: { allowed: [PERSON] } } },
  }
  writeFileSync(configFile, stringify({ ...defaults, ...settings }))
  const args = [builtCommand(), 'start', '--config', configFile]

  await using parts = new AsyncDisposableStack()
  const spawnedAt = clock()
  const child = parts.use(startNode(args, { ...env, SUPERAGENT_TOKEN: TOKEN }))
  const port = Number(await child.printed(/running at http:\S+:(\d+)/))
  const api = parts.use(await Connection.open(port))
  await api.get('/healthz')
  const startUpMs = clock() - spawnedAt

  let database: Database.Database | undefined
  parts.defer(() => void database?.close())
  /** Reads the service's own database, to check what it did. */
  const count = (rows: string) => {
    database ??= new Database(databaseFile(stateDirIn(folder)), { readonly: true })
    return database.prepare(`select count(*) from ${rows}`).pluck().get() as number
  }

  const running = parts.move()
  return {
    ...child,
    port,
    api,
    configFile,
    startUpMs,
    count,
    effectsDone: () => until('every effect has run', () => count(`effects where "runAt" <= ${Date.now()}`) === 0),
    /** So many Triggers came after the first `earlier`, each has a Decision or an Input, and every write went out. */
    verify(stored: number, earlier = 0): void {
      const latest = `(select seq from triggers order by seq desc limit ${stored}) as latest`
      const undisposed = `${latest} where not exists (select 1 from citations where "triggerSeq" = latest.seq)
        and not exists (select 1 from inputs where "triggerSeq" = latest.seq)`
      assert.equal(count('triggers'), earlier + stored, 'Triggers stored')
      assert.equal(count(undisposed), 0, 'Triggers without a Disposition')
      assert.equal(count(`writes where state <> 'sent'`), 0, 'Writes that were not sent')
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  }
}
