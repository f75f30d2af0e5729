import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import type { Context } from '@deepseek-ai/cordis'
import { z } from 'zod'
import { openSession, type Session } from './session.ts'

export const name = 'superagent-bridge'
export const inject = ['agents', 'jobs', 'sessions', 'sessionPersistence', 'shell', 'shellEnv', 'systemPrompt', 'tools']

const steerRequest = z.object({ sessionId: z.string(), text: z.string() })

function textOf(prompt: acp.ContentBlock[]): string {
  return prompt.map((block) => (block.type === 'text' ? block.text : 'uri' in block ? block.uri : '')).join('\n')
}

/** The SDK would answer with the words "Internal error" alone. */
function explained<T>(work: Promise<T>): Promise<T> {
  return work.catch((error: Error) => {
    if (error instanceof acp.RequestError) throw error
    const cause = error.cause instanceof Error ? `: ${error.cause.message}` : ''
    throw new acp.RequestError(-32_603, error.message + cause)
  })
}

/** Serves ACP on the standard streams. */
export function apply(ctx: Context, config: { model: string; onClosed: () => void }): void {
  const sessions = new Map<string, Session>()

  function find(id: string): Session {
    const session = sessions.get(id)
    if (!session) throw acp.RequestError.resourceNotFound(id)
    return session
  }

  async function open(request: acp.NewSessionRequest | acp.ResumeSessionRequest, client: acp.AgentContext) {
    const session = await explained(
      openSession(ctx, {
        model: config.model,
        cwd: request.cwd,
        resume: 'sessionId' in request ? request.sessionId : undefined,
        systemPrompt: z.string().optional().parse(request._meta?.systemPrompt),
        mcpServers: request.mcpServers ?? [],
        onUpdate: (sessionId, update) => void client.notify('session/update', { sessionId, update }).catch(() => {}),
      }),
    )
    sessions.set(session.id, session)
    return { sessionId: session.id }
  }

  const connection = acp
    .agent({ name })
    .onRequest('initialize', () => ({
      protocolVersion: acp.PROTOCOL_VERSION,
      agentCapabilities: {
        mcpCapabilities: { http: true },
        sessionCapabilities: { resume: {}, close: {} },
        _meta: { superagent: { steer: true, systemPrompt: true } },
      },
    }))
    .onRequest('session/new', ({ params, client }) => open(params, client))
    .onRequest('session/resume', async ({ params, client }) => ({ _meta: await open(params, client) }))
    .onRequest('session/prompt', async ({ params }) => ({
      stopReason: await explained(find(params.sessionId).prompt(textOf(params.prompt))),
    }))
    .onRequest('_superagent/steer', steerRequest, async ({ params }) => ({
      taken: await find(params.sessionId).steer(params.text),
    }))
    .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel())
    .onRequest('session/close', async ({ params }) => {
      await find(params.sessionId).close()
      sessions.delete(params.sessionId)
    })
    .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))
  void connection.closed.then(config.onClosed)
}
