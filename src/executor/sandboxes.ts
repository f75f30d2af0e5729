import type { Context } from '../context.ts'
import { digest } from '../domain/ids.ts'
import type { Sandbox } from './sandbox/sandbox.ts'

/** A sandbox is made for one configuration. After a change, the old one stays for the jobs that it runs. */
export class Sandboxes {
  readonly #context: Context
  readonly #made = new Map<string, Sandbox>()
  #closed = false

  constructor(context: Context) {
    this.#context = context
  }

  async current(hostPort: number): Promise<Sandbox> {
    const { createSandbox } = await import('./sandbox/sandbox.ts')
    if (this.#closed) throw new Error('The service is stopping')
    const { secrets } = this.#context
    const config = this.#context.config()
    const { sandbox: mode, readable, registries, packageCacheMb, allowUnixSockets } = config.executor
    const tokens = registries.map(({ tokenEnv }) => secrets.optional(tokenEnv))
    const key = digest(mode, readable, registries, tokens, packageCacheMb, allowUnixSockets)
    const sandbox = this.#made.get(key) ?? createSandbox({ config, secrets, hostPort })
    this.#made.set(key, sandbox)
    return sandbox
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.all(this.#made.values().map((sandbox) => sandbox.close()))
  }
}
