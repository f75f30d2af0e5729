import { Readable, Writable } from 'node:stream'
import type * as Acp from '@agentclientprotocol/sdk'
import type { Config } from '../../config/schema.ts'
import { Fault, messageOf } from '../../domain/problem.ts'
import type { Job } from '../sandbox/job.ts'
import { tailOf } from '../sandbox/outcome.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import { boundedLines } from './bounded-lines.ts'
import { type Access, agentJob } from './launch.ts'
import { type Ask, openSession, type Session, type SessionOptions } from './session.ts'

const START_MS = 120_000

export interface BootOptions extends Access {
  sandbox: Sandbox
  config: Config
  job: Omit<Job, 'command'>
  /** Kills the agent, also while it is starting. */
  signal?: AbortSignal | undefined
}

/** A running ACP agent. */
export interface Agent {
  /** Once per process. The token must be good by now, for the tools are connected here. */
  open(options: SessionOptions): Promise<Session>
  /** Why it ended, with the last of its error output. */
  exited: Promise<string>
  kill(): Promise<void>
}

/** The sandbox is the boundary, so whatever the agent wants to do inside it is allowed. */
function permit({ options }: Acp.RequestPermissionRequest): Acp.RequestPermissionResponse {
  const option =
    options.find(({ kind }) => kind === 'allow_once') ?? options.find(({ kind }) => kind === 'allow_always')
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } }
}

/** Starts the agent and waits until it is ready for a Session. */
export async function bootAgent({ sandbox, config, job, signal, ...access }: BootOptions): Promise<Agent> {
  const [acp, running] = await Promise.all([
    import('@agentclientprotocol/sdk'),
    sandbox.spawn(agentJob(config, job, access)),
  ])
  if (signal?.aborted) void running.kill()
  signal?.addEventListener('abort', () => void running.kill())
  const stderr = tailOf(running.stderr, 2000)
  const exited = running.exited.then((code) => `The agent exited with code ${code}. ${stderr()}`.trim())
  let listener: SessionOptions['onUpdate']
  const connection = acp
    .client({ name: 'dsh-superagent' })
    .onRequest('session/request_permission', ({ params }) => permit(params))
    .onNotification('session/update', ({ params }) => listener?.(params.update))
    .connect(
      acp.ndJsonStream(Writable.toWeb(running.stdin), Readable.toWeb(running.stdout).pipeThrough(boundedLines())),
    )
  void exited.then(() => connection.close())
  void connection.closed.then(() => running.kill())

  const ask: Ask = (send) =>
    send(connection.agent).catch(async (error) => {
      throw connection.signal.aborted ? new Error(await exited) : error
    })

  async function inTime<T>(work: Promise<T>): Promise<T> {
    const timer = setTimeout(() => void running.kill(), START_MS)
    return work.finally(() => clearTimeout(timer))
  }

  async function greet(): Promise<Acp.AgentCapabilities> {
    const hello: Acp.InitializeRequest = { protocolVersion: acp.PROTOCOL_VERSION }
    const { agentCapabilities } = await ask((agent) => agent.request('initialize', hello))
    if (!agentCapabilities?.mcpCapabilities?.http) throw new Error('It cannot take its tools as MCP over HTTP')
    return agentCapabilities
  }

  const capabilities = await inTime(greet()).catch(async (error) => {
    await running.kill()
    const fix =
      config.executor.agent === 'dsh'
        ? 'Run `dsh-superagent doctor`'
        : 'Check `executor.agent.command`, and that `executor.readable` has the folder where the agent is installed'
    throw new Fault(`The agent did not start. ${messageOf(error)}`, fix)
  })

  return {
    exited,
    kill: () => running.kill(),
    async open(options) {
      const session = await inTime(openSession({ ask, capabilities, cwd: job.cwd, token: access.token }, options))
      // Only now, since `session/load` replays the whole history as updates.
      listener = options.onUpdate
      return session
    },
  }
}
