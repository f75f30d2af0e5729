import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { startModel } from '../../src/standins/model/server.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { spawnCli, startCli } from '../support/cli.ts'
import { startPostgres } from '../support/postgres.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

export const INBOX = {
  sources: { local: { kind: 'inbox' } },
  policy: { sources: { local: { allowed: ['operator'] } } },
}

/** One PostgreSQL for the file. Answers the way to set up a fleet on a database of its own. */
export function withPostgres() {
  let server: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => void (server = await startPostgres()))
  afterAll(() => server.stop())

  return async function setUpFleet(workerScript, given = INBOX, secrets = {}) {
    const model = await startModel(assessing(undefined, workerScript))
    onTestFinished(() => model.close())
    const env = { DATABASE_URL: await server.createDatabase(), ...secrets }
    const alone = { model: { baseUrl: model.url, apiKeyEnv: null }, executor: { maxWorkers: 1 }, ...given }
    const settings = { ...alone, database: { urlEnv: 'DATABASE_URL' } }
    return {
      server,
      model,
      env,
      alone,
      settings,
      /** Each node is the real command, with a state folder of its own. */
      async fullNode(folder = scratchFolder()) {
        const node = await startCli(writeConfig(folder, settings), { env })
        const { name } = (await node.get('/api/status')).nodes.find(({ self }) => self)
        return { ...node, name, folder }
      },
      async workerNode() {
        const node = spawnCli(['start', '--role', 'worker', '--config', writeConfig(scratchFolder(), settings)], {
          env,
        })
        const [, name] = await node.waitFor(/as the node (\S+)\s/)
        return { ...node, name }
      },
    }
  }
}

export function ask(node, text: string, { thread = text, from = 'operator' } = {}) {
  return node.post('/api/sources/local/events', { id: `${thread} ${text}`, thread, actor: { id: from }, text })
}

export const ticketsOn = (node) => async () => (await node.get('/api/tickets')).items
