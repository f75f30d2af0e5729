import { randomUUID } from 'node:crypto'
import { type McpServer, RequestError, type SessionUpdate, type StopReason } from '@agentclientprotocol/sdk'
import type { Context } from '@deepseek-ai/cordis'
import type { AgentHandle } from '@deepseek-ai/dsh-agent'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import * as mcpClient from '@deepseek-ai/dsh-mcp-client'
import { SessionId, type TurnEndReason } from '@deepseek-ai/dsh-session'
import type {} from '@deepseek-ai/dsh-session-persistence'
import type {} from '@deepseek-ai/dsh-system-prompt'
import { bashTool } from './bash-tool.ts'
import { BackgroundJobs } from './jobs.ts'
import { Steering } from './steering.ts'
import { updatesFor } from './updates.ts'

/** Publishing a large change is one call. */
const MCP_CALL_MS = 30 * 60_000

interface Opening {
  model: string
  cwd: string
  resume: string | undefined
  systemPrompt: string | undefined
  mcpServers: McpServer[]
  onUpdate(sessionId: string, update: SessionUpdate): void
}

export interface Session {
  id: string
  prompt(text: string): Promise<StopReason>
  steer(text: string): Promise<boolean>
  cancel(): void
  close(): Promise<void>
}

const userMessage = (text: string) => createUserMessage({ content: [{ type: 'text', text }], source: { kind: 'user' } })

async function connectTools(scope: Context, server: McpServer): Promise<void> {
  if (!('type' in server) || server.type !== 'http') throw RequestError.invalidParams(server.name, 'Only HTTP MCP')
  await scope.plugin(mcpClient, {
    transport: 'streamable-http',
    serverName: server.name,
    url: server.url,
    headers: Object.fromEntries(server.headers.map(({ name, value }) => [name, value])),
    toolCallTimeoutMs: MCP_CALL_MS,
    failOnStartupError: true,
  })
}

async function startAgent(ctx: Context, opening: Opening, setup: (scope: Context) => Promise<void>) {
  const { cwd, resume, model } = opening
  const common = { agentOptions: { provider: 'deepseek-official', model }, setup }
  const sessionId = SessionId(randomUUID())
  if (resume === undefined) return ctx.agents.create({ ...common, sessionId, meta: { cwd } })
  const { meta, events } = await ctx.sessionPersistence.load(SessionId(resume)).catch((error: Error) => {
    throw RequestError.resourceNotFound(`${resume} (${error.message})`)
  })
  if (meta.cwd === cwd) return ctx.agents.resume({ ...common, resumeSessionId: meta.id })
  // A Session is tied to its directory, so one that has moved goes on as a copy under a new id.
  return ctx.agents.create({ ...common, sessionId, meta: { cwd }, seed: events })
}

function stopReasonOf(end: TurnEndReason | undefined): StopReason {
  switch (end?.kind) {
    case 'completed':
      return 'end_turn'
    case 'max-tokens':
      return 'max_tokens'
    case 'blocked':
      return 'refusal'
    case 'error':
      throw new Error(end.error.message)
    default:
      return 'cancelled'
  }
}

export async function openSession(ctx: Context, opening: Opening): Promise<Session> {
  const steering = new Steering()
  const jobs = new BackgroundJobs(ctx, steering)
  const { agent, dispose }: AgentHandle = await startAgent(ctx, opening, async (scope) => {
    const { systemPrompt } = opening
    if (systemPrompt !== undefined) {
      // A section's own text is a template, where `{{` would be read as a variable.
      scope.systemPrompt.variable('superagent', () => systemPrompt)
      scope.systemPrompt.section({ name: 'deployment:persona', order: 0, text: '{{superagent}}' })
    }
    scope.tools.register(bashTool(ctx, opening.cwd, steering, jobs))
    jobs.attach(scope)
    await Promise.all(opening.mcpServers.map((server) => connectTools(scope, server)))
  })
  // The host was never told that these were taken in, so it sends them again.
  agent.inbox.clear()

  let end: TurnEndReason | undefined
  const unlisten = ctx.on('session/event', (session, event) => {
    if (session !== agent.session) return
    if (event.type === 'user/message') steering.settle(event.data.id, true)
    if (event.type === 'turn/end') end = event.data.reason
    for (const update of updatesFor(event)) opening.onUpdate(agent.id, update)
  })

  return {
    id: agent.id,
    async prompt(text) {
      if (agent.status === 'running') throw RequestError.invalidRequest(agent.id, 'A turn is in progress')
      end = undefined
      agent.followup(userMessage(text))
      await agent.whenIdle()
      for (const id of steering.withdrawAll()) agent.inbox.remove(id)
      jobs.endAll(agent)
      await ctx.sessions.flush(agent.session)
      return stopReasonOf(end)
    },
    async steer(text) {
      if (agent.status !== 'running') return false
      const message = userMessage(text)
      const settled = steering.expect(message.id)
      // `steer` would start a turn of its own if this one were being cancelled.
      agent.inject(message)
      const taken = await settled
      if (taken) await ctx.sessions.flush(agent.session)
      return taken
    },
    cancel: () => agent.cancel({ kind: 'user' }),
    async close() {
      unlisten()
      await dispose()
    },
  }
}
