import { type ChildProcess, spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'

const KEPT_OUTPUT = 3000
const DATABASE_AWAY = /^Error: .*(PostgreSQL cannot be used|Connection terminated|the database system is|ECONNRE)/m

interface Options {
  command: string
  /** Holds its configuration, its state and its log. */
  folder: string
  role: 'full' | 'worker'
  env: Record<string, string>
}

/** The real `start` command under a supervisor. Emits `change` when it begins or ceases to serve. */
export class Node extends EventEmitter {
  readonly folder: string
  readonly role: Options['role']
  /** The output of each life that ended by itself. */
  readonly crashes: string[] = []
  state: 'down' | 'starting' | 'serving' = 'down'
  frozen = false
  url: string | undefined
  /** How long the latest start took. */
  startMs = 0
  readonly #options: Options
  #child: ChildProcess | undefined

  constructor(options: Options) {
    super()
    this.#options = options
    this.folder = options.folder
    this.role = options.role
  }

  start(): void {
    const { command, folder, role, env } = this.#options
    const child = spawn(process.execPath, [command, 'start', '--config', 'superagent.yaml', '--role', role], {
      cwd: folder,
      env: { ...process.env, ...env, SUPERAGENT_END_WITH_PARENT: '1' },
      // Ctrl-C is for the run alone.
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    })
    const startedAt = performance.now()
    let output = ''
    this.#child = child
    this.#become('starting')
    const heard = (text: string) => {
      appendFileSync(join(folder, 'log'), text)
      output = (output + text).slice(-KEPT_OUTPUT)
      const running = /is running (?:at (\S+)\s|Tickets)/.exec(text)
      if (!running || this.#child !== child) return
      this.startMs = performance.now() - startedAt
      this.#become('serving', running[1])
    }
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', heard)
    child.once('exit', () => {
      if (this.#child !== child) return
      // Refusing to start without its database is what it should do.
      if (this.state === 'serving' || !DATABASE_AWAY.test(output)) this.crashes.push(output)
      this.start()
    })
  }

  /** The signal is sent before this returns. */
  async kill(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    const child = this.#child
    if (!child) return
    this.#child = undefined
    child.kill(signal)
    this.frozen = false
    this.#become('down')
    await once(child, 'exit')
  }

  freeze(frozen: boolean): void {
    this.#child?.kill(frozen ? 'SIGSTOP' : 'SIGCONT')
    this.frozen = frozen
    this.#become(this.state, this.url)
  }

  #become(state: Node['state'], url?: string): void {
    Object.assign(this, { state, url })
    appendFileSync(join(this.folder, 'log'), `-- ${Date.now()} ${this.frozen ? 'frozen' : state}\n`)
    this.emit('change')
  }
}
