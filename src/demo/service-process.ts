import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { findService, storedToken } from '../api/service-file.ts'
import { Fault } from '../domain/problem.ts'
import { pause } from '../support/backoff.ts'

const KEPT_OUTPUT = 4000

/** The real `start` command in a process of its own, so that it can be killed for real. */
export class ServiceProcess {
  readonly #configFile: string
  readonly #stateDir: string
  readonly #env: NodeJS.ProcessEnv
  #child: ChildProcess | undefined
  #port = '0'
  #output = ''

  constructor(configFile: string, stateDir: string, secrets: Record<string, string>) {
    this.#configFile = configFile
    this.#stateDir = stateDir
    this.#env = { ...process.env, ...secrets, SUPERAGENT_TOKEN: undefined, SUPERAGENT_END_WITH_PARENT: '1' }
  }

  /** Each start takes the port of the first, so that the panel's address stays the same. */
  async start(): Promise<{ url: string; token: string }> {
    const args = [...process.argv.slice(1, 2), 'start', '--config', this.#configFile, '--port', this.#port]
    // Detached, so that Ctrl-C reaches the demo alone, which then stops its parts in order.
    const child = spawn(process.execPath, args, {
      env: this.#env,
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.#child = child
    child.stderr?.on('data', (text) => (this.#output = `${this.#output}${text}`.slice(-KEPT_OUTPUT)))
    while (isRunning(child)) {
      const [service, token] = [findService(this.#stateDir), storedToken(this.#stateDir)]
      if (service?.pid === child.pid && service && token) {
        this.#port = new URL(service.url).port
        return { url: service.url, token }
      }
      await pause(20)
    }
    throw new Fault(`The service did not start:\n${this.#output}`, 'Run `dsh-superagent setup`, and try again')
  }

  async kill(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    if (!this.#child || !isRunning(this.#child)) return
    this.#child.kill(signal)
    await once(this.#child, 'exit')
  }
}

function isRunning({ exitCode, signalCode }: ChildProcess): boolean {
  return exitCode === null && signalCode === null
}
