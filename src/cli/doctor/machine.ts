import { existsSync } from 'node:fs'
import { access, constants, stat, statfs } from 'node:fs/promises'
import { createServer } from 'node:http'
import { once } from 'node:events'
import { dirname } from 'node:path'
import { type ConfigFile, envFileOf } from '../../config/config-file.ts'
import type { Config } from '../../config/schema.ts'
import { type Check, Fault, messageOf } from '../../domain/problem.ts'
import { check } from '../../setup/check.ts'
import { closeServer } from '../../support/local-server.ts'
import { findClient } from '../client.ts'
import { shellLine } from '../options.ts'
import { counted } from '../terminal/quantities.ts'

export function checkMachine(configFile: ConfigFile): Promise<Check[]> {
  const { config, secrets } = configFile
  const envFile = envFileOf(config.file)
  const { database } = config
  return Promise.all([
    ...(existsSync(envFile) ? [check('Secrets file', () => isPrivate(envFile))] : []),
    check('Disk', () => hasRoom(config)),
    ...(database ? [check('PostgreSQL', () => answers(secrets.require(database.urlEnv), database.urlEnv))] : []),
    check('Service', () => servesOrCould(configFile)),
  ])
}

async function isPrivate(file: string): Promise<string> {
  if (((await stat(file)).mode & 0o007) === 0) return file
  throw new Fault(`Every user of this machine can open ${file}`, `Run \`${shellLine('chmod', '600', file)}\``)
}

async function hasRoom({ stateDir, executor }: Config): Promise<string> {
  let folder = stateDir
  while (!existsSync(folder)) folder = dirname(folder)
  await access(folder, constants.W_OK).catch(() => {
    throw new Fault(`${folder} cannot be written`, 'Give this user that folder, or set another `stateDir`')
  })
  const { bavail, bsize } = await statfs(folder)
  const freeMb = (bavail * bsize) / 2 ** 20
  const detail = `${(freeMb / 1024).toFixed(1)} GB free for ${stateDir}`
  if (freeMb >= executor.minFreeDiskMb) return detail
  throw new Fault(`Only ${detail}`, `Free some space: no worker starts below ${executor.minFreeDiskMb} MB`)
}

async function answers(connectionString: string, variable: string): Promise<string> {
  const { default: pg } = await import('pg')
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 10_000 })
  try {
    await client.connect()
    const { rows } = await client.query<{ server_version: string }>('show server_version')
    return `version ${rows[0]?.server_version}`
  } catch (error) {
    throw new Fault(messageOf(error), `Check the URL in ${variable}, and that the server is running`)
  } finally {
    await client.end()
  }
}

async function servesOrCould(configFile: ConfigFile): Promise<string> {
  const client = findClient(configFile)
  if (client) {
    const { problems } = await client.call('GET /api/status')
    if (problems.length === 0) return `running at ${client.url}`
    throw new Fault(
      `It shows ${counted(problems.length, 'problem')}`,
      'Run `dsh-superagent status` to see each with its fix',
    )
  }
  const { host, port } = configFile.config.server
  const trial = createServer().listen(port, host)
  await once(trial, 'listening').catch((error: unknown) => {
    throw new Fault(
      `It is not running, and could not listen: ${messageOf(error)}`,
      'Set another `server.port` or `server.host`',
    )
  })
  await closeServer(trial)
  return 'not running'
}
