import { existsSync, renameSync } from 'node:fs'
import type { Config } from '../config/schema.ts'
import { SINGLE_NODE } from '../deployment.ts'
import { Fault } from '../domain/problem.ts'
import { databaseFile, openSqlite } from '../store/sqlite.ts'
import { createLog } from '../support/log.ts'
import type { Secrets } from '../support/secrets.ts'
import { openFleet } from './fleet.ts'
import { type MovedTable, moveRecords } from './move-records.ts'
import { nodeName } from './node-name.ts'

/**
 * Turns a single machine into a fleet's first node. It keeps its name and its state folder, and so its Tickets'
 * directories and Sessions. Answers what was moved, and where the SQLite file now lies.
 */
export async function moveToPostgres(
  { database, stateDir, file }: Config,
  secrets: Secrets,
  progress: (moved: MovedTable) => void,
) {
  if (!database) throw new Fault('No PostgreSQL database is configured', `Set database.urlEnv in ${file}`)
  const sqliteFile = databaseFile(stateDir)
  if (!existsSync(sqliteFile))
    throw new Fault(`${stateDir} holds no SQLite database`, 'There is nothing to move: run `start`')
  const url = secrets.require(database.urlEnv)

  let tables: MovedTable[]
  {
    await using open = new AsyncDisposableStack()
    const from = open.adopt(await openSqlite(stateDir), (store) => store.close())
    nodeName(stateDir, SINGLE_NODE)
    const to = open.adopt(await openFleet(url, stateDir, createLog(secrets)), (fleet) => fleet.close())
    tables = await moveRecords(from, to.store, to.effects, progress)
  }
  const kept = `${sqliteFile}.moved`
  renameSync(sqliteFile, kept)
  return { tables, kept }
}
