import { randomBytes } from 'node:crypto'
import { type Agent, bootAgent } from './agent/agent.ts'
import type { Directory } from './directory/directory.ts'
import type { Host } from './host.ts'
import { settingsFor } from './settings.ts'
import { loadTools } from './worker-port.ts'

/** A booted agent. Its token is good for nothing until an Assignment binds it. */
export interface Worker {
  agent: Agent
  token: string
}

export async function bootWorker(host: Host, directory: Directory, signal?: AbortSignal): Promise<Worker> {
  const { secrets, port } = host
  const config = host.config()
  const model = { ...config.model, worker: settingsFor(config, directory.repository).model }
  const token = randomBytes(32).toString('base64url')
  const sandbox = await host.sandbox()
  const booting = bootAgent({
    sandbox,
    config: { ...config, model },
    job: directory.place,
    gatewayUrl: port.gatewayUrl,
    token,
    signal,
  })
  const [agent] = await Promise.all([booting, loadTools()])
  secrets.conceal(token)
  return { agent, token }
}
