import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { Fault } from '../domain/problem.ts'
import { holdLock } from '../support/file-lock.ts'
import { ChangeListeners } from './changes.ts'
import { migrate } from './migrate.ts'
import { SharedCommits } from './shared-commits.ts'
import { kyselyOn } from './sqlite-dialect.ts'
import type { Store } from './store.ts'

/** A longer log than SQLite's 1,000 pages, so that a page which changes often is copied to the database seldom. */
export const WRITER_PRAGMAS =
  'pragma journal_mode = wal; pragma synchronous = full; pragma temp_store = memory; pragma wal_autocheckpoint = 4000'

export function databaseFile(stateDir: string): string {
  return join(stateDir, 'superagent.db')
}

export async function openSqlite(stateDir: string): Promise<Store> {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 })
  const file = databaseFile(stateDir)
  const connections: Database.Database[] = []
  const connect = (path: string, options?: Database.Options) => {
    const connection = new Database(path, options)
    connections.unshift(connection)
    return connection
  }
  let release: (() => void) | undefined
  const disconnect = () => {
    for (const connection of connections) connection.close()
    release?.()
  }

  try {
    release = holdLock(join(stateDir, 'lock'))
    const writer = connect(file)
    writer.exec(WRITER_PRAGMAS)
    const listeners = new ChangeListeners()
    const commits = new SharedCommits(writer, listeners)
    const store: Store = {
      dialect: 'sqlite',
      db: kyselyOn(connect(file, { readonly: true }), (error) => explained(error, stateDir)),
      transact: (body) => commits.transact(body).catch((error) => Promise.reject(explained(error, stateDir))),
      onChange: listeners.add,
      close: () => commits.idle().then(disconnect),
    }
    await store.transact(({ db }) => migrate(db, 'sqlite'))
    return store
  } catch (error) {
    disconnect()
    throw explained(error, stateDir)
  }
}

function explained(error: unknown, stateDir: string): unknown {
  if (!(error instanceof Database.SqliteError)) return error
  const fault = (message: string, fix: string) => new Fault(message, fix, { cause: error })
  const file = databaseFile(stateDir)
  switch (error.code.split('_')[1]) {
    case 'BUSY':
      return fault(`Another process is using ${stateDir}`, 'Stop it, or give this one another stateDir')
    case 'FULL':
      return fault(`The disk that holds ${file} is full`, 'Free some space; nothing that was acknowledged is lost')
    case 'IOERR':
      return fault(`${file} cannot be read or written (${error.code})`, 'Check that its disk has space and is sound')
    case 'CORRUPT':
    case 'NOTADB':
      return fault(`${file} is damaged`, 'Move the state folder aside, then run `dsh-superagent restore FILE`')
    default:
      return error
  }
}
