import type * as Acp from '@agentclientprotocol/sdk'
import { z } from 'zod'

export interface SessionOptions {
  /** The ids under which the Session to go on with may be found, the latest first. */
  resume?: string[]
  systemPrompt: string
  tools?: { name: string; url: string }
  onUpdate?: (update: Acp.SessionUpdate) => void
}

export interface Session {
  /** To be recorded after every opening: a Session that moved to another directory resumes under a new id. */
  id: string
  /** False when there was none to resume or it is lost, so that this one knows nothing yet. */
  resumed: boolean
  canSteer: boolean
  /** Plays one turn. Rejects when the turn fails or the agent dies. */
  prompt(text: string): Promise<Acp.StopReason>
  /** True once the text is in the running turn's conversation. False when it never will be. */
  steer(text: string): Promise<boolean>
  cancel(): Promise<void>
}

/** Talks to the agent. When it has died, the error says why. */
export type Ask = <T>(send: (agent: Acp.ClientContext) => Promise<T>) => Promise<T>

interface Link {
  ask: Ask
  capabilities: Acp.AgentCapabilities
  cwd: string
  token: string
}

/** What our bridge offers beyond ACP. Any agent may offer the same. */
const extensions = z.object({ steer: z.boolean(), systemPrompt: z.boolean() }).partial().catch({})

async function resume({ ask, capabilities }: Link, request: Acp.LoadSessionRequest): Promise<string | undefined> {
  const method = capabilities.sessionCapabilities?.resume ? 'session/resume' : 'session/load'
  if (method === 'session/load' && !capabilities.loadSession) return undefined
  return ask(async (agent) => {
    const answer = await agent.request(method, request)
    return z.string().catch(request.sessionId).parse(answer?._meta?.sessionId)
  }).catch((error: unknown) => {
    // Agents have no common error for a lost Session. Any other cause also fails the new Session that follows.
    if (error instanceof Error && 'code' in error) return undefined
    throw error
  })
}

export async function openSession(link: Link, options: SessionOptions): Promise<Session> {
  const { ask, cwd, token } = link
  const { systemPrompt, tools } = options
  const offers = extensions.parse(link.capabilities._meta?.superagent)
  const headers = [{ name: 'Authorization', value: `Bearer ${token}` }]
  const request: Acp.NewSessionRequest = {
    cwd,
    mcpServers: tools ? [{ type: 'http', ...tools, headers }] : [],
    ...(offers.systemPrompt && { _meta: { systemPrompt } }),
  }
  let resumedId: string | undefined
  for (const sessionId of new Set(options.resume)) resumedId ??= await resume(link, { ...request, sessionId })
  const sessionId = resumedId || (await ask((agent) => agent.request('session/new', request))).sessionId
  // On a resume too: it may have changed, or have been compacted away.
  let preface = offers.systemPrompt ? '' : `${systemPrompt}\n\n---\n\n`

  return {
    id: sessionId,
    resumed: Boolean(resumedId),
    canSteer: offers.steer === true,
    async prompt(text) {
      const prompt: Acp.ContentBlock[] = [{ type: 'text', text: preface + text }]
      preface = ''
      return (await ask((agent) => agent.request('session/prompt', { sessionId, prompt }))).stopReason
    },
    async steer(text) {
      if (!offers.steer) return false
      return ask((agent) => agent.request<{ taken?: unknown }>('_superagent/steer', { sessionId, text })).then(
        (answer) => answer?.taken === true,
        () => false,
      )
    },
    // An agent that has died has no turn left to cancel.
    cancel: () => ask((agent) => agent.notify('session/cancel', { sessionId })).catch(() => {}),
  }
}
