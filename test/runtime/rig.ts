import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { generateCa } from '@anthropic-ai/sandbox-runtime'
import { createMitmCA, disposeMitmCA } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js'
import { mintLeafCert } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { onTestFinished } from 'vitest'
import { z } from 'zod'
import { type Config, configSchema } from '../../src/config/schema.ts'
import { type Problem, Refusal } from '../../src/domain/problem.ts'
import type { Usage } from '../../src/domain/usage.ts'
import { bootAgent } from '../../src/executor/agent/agent.ts'
import type { SessionOptions } from '../../src/executor/agent/session.ts'
import { createGateway } from '../../src/executor/gateway/gateway.ts'
import type { Job } from '../../src/executor/sandbox/job.ts'
import { createSandbox } from '../../src/executor/sandbox/sandbox.ts'
import { say, type Script } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { Secrets } from '../../src/support/secrets.ts'

export const MODEL_KEY = 'sk-canary-model-key'
export const TOKEN = 'token-of-this-assignment'

export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'runtime-test-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export function plant(path: string, text: string, mode = 0o644): string {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text, { mode })
  return path
}

export async function serve(listener: RequestListener) {
  const server = createServer(listener)
  const port = await listenLocally(server)
  onTestFinished(() => closeServer(server))
  return { server, port, url: `http://127.0.0.1:${port}` }
}

/** Under an authority of its own, which `caFile` holds. */
export async function serveTls(listener: RequestListener) {
  const { certPem, keyPem } = generateCa()
  const ca = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem })
  onTestFinished(() => disposeMitmCA(ca))
  const leaf = mintLeafCert(ca, '127.0.0.1')
  const server = createTlsServer({ cert: leaf.certPem, key: leaf.keyPem }, listener)
  const origin = `https://127.0.0.1:${await listenLocally(server)}`
  onTestFinished(() => closeServer(server))
  return { origin, caFile: plant(join(temporaryFolder(), 'ca.pem'), certPem) }
}

/** The command lines on this machine that contain `mark`. */
export function processesWith(mark: string): string[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n')
  return lines.filter((line) => line.includes(mark))
}

/** A duration for `sleep` that no other process has. */
export const uniqueSeconds = () => `600.${Math.floor(Math.random() * 1e9)}`

interface RigOptions {
  script?: Script
  model?: object
  executor?: object
  secrets?: Record<string, string>
  hostEnv?: NodeJS.ProcessEnv
}

/** A host as small as can be: the gateway before a scripted model, one MCP tool, and the sandbox. */
export async function startRig(options: RigOptions = {}) {
  const root = temporaryFolder()
  const model = await startModel(options.script ?? (() => say('Done.')), { key: MODEL_KEY })
  onTestFinished(() => model.close())
  const config: Config = {
    ...configSchema.parse({ model: { baseUrl: model.url, ...options.model }, executor: options.executor }),
    file: join(root, 'config/superagent.yaml'),
    stateDir: join(root, 'state'),
  }
  const variables: Record<string, string | undefined> = { DEEPSEEK_API_KEY: MODEL_KEY, ...options.secrets }
  const secrets = new Secrets((name) => variables[name])
  const seen = { usage: [] as Usage[], blocked: [] as string[], reports: [] as string[] }
  const problems = new Map<string, Omit<Problem, 'since'>>()
  const tokens = new Set([TOKEN])

  const gateway = createGateway({
    settings: () => config.model,
    secrets,
    authorize(token) {
      if (!tokens.has(token)) throw new Refusal('forbidden', 'This Assignment is over')
      return {
        model: config.model.worker,
        record: (usage) => seen.usage.push(usage),
        blocked: (fault) => seen.blocked.push(fault.message),
      }
    },
    raise: (problem) => problems.set(problem.key, problem),
    clear: (key) => problems.delete(key),
  })

  const host = await serve((request, response) => {
    if (request.url?.startsWith('/model/')) return gateway(request, response)
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return void response.writeHead(401).end('host port')
    if (request.method !== 'POST') return void response.writeHead(405).end()
    const tools = new McpServer({ name: 'superagent', version: '1' })
    tools.registerTool('report', { description: 'Report.', inputSchema: { summary: z.string() } }, ({ summary }) => {
      seen.reports.push(summary)
      return { content: [{ type: 'text', text: 'Recorded.' }] }
    })
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true })
    void tools.connect(transport).then(() => transport.handleRequest(request, response))
  })

  const sandbox = createSandbox({ config, secrets, hostPort: host.port, hostEnv: options.hostEnv })
  onTestFinished(() => sandbox.close())
  const gatewayUrl = `${host.url}/model`

  function place(ticket = 'one') {
    const cwd = join(config.stateDir, 'tickets', ticket, 'repository')
    mkdirSync(cwd, { recursive: true })
    return { cwd, home: join(cwd, '../home') }
  }

  const shell = (script: string, job: Partial<Job> = {}) =>
    sandbox.run({ ...place(), command: ['bash', '-c', script], ...job })

  async function work(session: Partial<SessionOptions> = {}, job: Omit<Job, 'command'> = place()) {
    const agent = await bootAgent({ sandbox, config, job, gatewayUrl, token: TOKEN })
    const tools = { name: 'superagent', url: `${host.url}/mcp` }
    return { agent, session: await agent.open({ systemPrompt: 'You are a teammate.', tools, ...session }) }
  }

  return {
    root,
    model,
    config,
    variables,
    secrets,
    seen,
    problems,
    tokens,
    host,
    gatewayUrl,
    sandbox,
    place,
    shell,
    work,
  }
}
