import { EventEmitter } from 'node:events'
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { pause } from '../../src/support/backoff.ts'
import { startPostgres } from '../support/postgres.ts'
import { buildInto } from './build.ts'
import { chaosScript, SCHEDULED } from './model.ts'
import { Node } from './node.ts'
import { killProcess, processesIn } from './processes.ts'

const SECRETS = {
  SUPERAGENT_TOKEN: 'the-token-of-this-chaos-run-0123456789',
  DEEPSEEK_API_KEY: 'the-model-key',
  GITHUB_WEBHOOK_SECRET: 'the-webhook-secret',
}
const REPOSITORY = 'acme/widgets'
const ANSWER_MS = 10_000
const PLENTY = Number.MAX_SAFE_INTEGER

export type Stage = Awaited<ReturnType<typeof setStage>>

/** The stand-ins and the nodes, not yet started. With more than one node they share PostgreSQL, and the last is a worker. */
export async function setStage(parts: AsyncDisposableStack, folder: string, { nodeCount, spare }) {
  const ending = new AbortController()
  /** Tells when the service is in the midst of `intake`, an `eval`, a `launch`, a `turn`, a `push` or a `write`. */
  const moments = new EventEmitter()
  const surprises = new Set<string>()
  const script = chaosScript((result) => surprises.add(result.slice(0, 300)))

  const command = await buildInto(join(folder, 'package'))
  const github = parts.adopt(await startGitHub(), (each) => each.close())
  const feishu = parts.adopt(await startFeishu(), (each) => each.close())
  const model = parts.adopt(await startModel(script, { key: SECRETS.DEEPSEEK_API_KEY }), (each) => each.close())
  const postgres =
    nodeCount > 1 ? parts.adopt(await startPostgres({ durable: true }), (each) => each.stop()) : undefined
  const repository = github.createRepository(REPOSITORY, { files: { 'README.md': '# widgets\n' }, writers: ['alice'] })
  github.traffic.quota.limit = PLENTY
  const team = feishu.group('team', [feishu.person('alice'), feishu.person('mallory')])

  const entry = github.sourceEntry(REPOSITORY)
  const settings = (cron: string) => ({
    stateDir: 'state',
    server: { port: 0 },
    ...(postgres && { database: { urlEnv: 'DATABASE_URL' } }),
    model: { baseUrl: model.url },
    orchestrator: { timeoutSeconds: 8 },
    executor: { maxWorkers: postgres ? 1 : 2, spare, minFreeDiskMb: 50 },
    limits: { tokensPerDay: PLENTY },
    sources: {
      github: { ...entry, webhookSecretEnv: 'GITHUB_WEBHOOK_SECRET', polling: { ...entry.polling, seconds: 1 } },
      feishu: {
        kind: 'feishu',
        ...feishu.options,
        chats: { [team.id]: 'mentions' },
        repository: 'github',
        pollSeconds: 2,
      },
      local: { kind: 'inbox' },
      clock: { kind: 'schedule', cron, instruction: SCHEDULED, channel: `feishu:${team.id}` },
    },
    policy: {
      rules: [{ id: 'typos', instruction: 'Fix typos' }],
      sources: { github: { allowed: ['alice'] }, feishu: { allowed: ['ou_alice'] }, local: { allowed: ['alice'] } },
    },
  })

  mkdirSync(join(folder, 'tmp'))
  const env = {
    ...SECRETS,
    ...feishu.env,
    GITHUB_TOKEN: github.token,
    ...(postgres && { DATABASE_URL: await postgres.createDatabase() }),
    TMPDIR: join(folder, 'tmp'),
    NODE_COMPILE_CACHE: join(folder, 'compiled'),
  }
  const nodes = Array.from({ length: nodeCount }, (_, index) => {
    const role = postgres && index === nodeCount - 1 ? 'worker' : 'full'
    mkdirSync(join(folder, `node-${index}`))
    return new Node({ command, folder: join(folder, `node-${index}`), role, env })
  })
  parts.defer(async () => {
    ending.abort()
    await Promise.all(nodes.map((node) => node.kill('SIGKILL')))
    for (const left of await processesIn(folder)) killProcess(left)
  })

  // As a load balancer would: each takes its turn among the nodes that answer.
  let turn = 0
  const someUrl = () => {
    const serving = nodes.filter(({ url, frozen }) => url && !frozen)
    return serving[turn++ % serving.length]?.url
  }
  for (const node of nodes) {
    node.on('change', () => {
      const url = someUrl()
      if (url) github.webhooks.sendTo(`${url}/hooks/github`, SECRETS.GITHUB_WEBHOOK_SECRET)
      else github.webhooks.stop()
    })
  }

  async function until<Value>(look: () => Value | Promise<Value>, everyMs = 50): Promise<Value> {
    for (; ; await pause(everyMs, ending.signal)) {
      ending.signal.throwIfAborted()
      const value = await look()
      if (value) return value
    }
  }

  /** Asks until some node gives an answer that is not a server's error. With a body it is a POST. */
  const ask = (path: string, body?: object) =>
    until(async () => {
      const url = someUrl()
      if (!url) return undefined
      const headers = { authorization: `Bearer ${SECRETS.SUPERAGENT_TOKEN}`, 'content-type': 'application/json' }
      const request = { headers, signal: AbortSignal.timeout(ANSWER_MS) }
      if (path.endsWith('/events')) moments.emit('intake')
      return fetch(url + path, { ...request, ...(body && { method: 'POST', body: JSON.stringify(body) }) })
        .then((response) => (response.status < 500 ? response.json() : undefined))
        .catch(() => undefined)
    })

  return {
    folder,
    github,
    repository,
    feishu,
    team,
    model,
    postgres,
    databaseUrl: env.DATABASE_URL,
    nodes,
    moments,
    surprises,
    over: ending.signal,
    until,
    ask,
    /** Writes every node's configuration, with this schedule. */
    configure: (cron: string) => {
      for (const node of nodes) {
        writeFileSync(join(node.folder, 'draft'), stringify(settings(cron)))
        renameSync(join(node.folder, 'draft'), join(node.folder, 'superagent.yaml'))
      }
    },
  }
}
