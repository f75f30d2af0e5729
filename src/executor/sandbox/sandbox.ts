import { randomBytes } from 'node:crypto'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Config } from '../../config/schema.ts'
import { Fault, messageOf } from '../../domain/problem.ts'
import { Secrets } from '../../support/secrets.ts'
import { type Broker, startBroker } from './broker/client.ts'
import { sandboxFault } from './diagnosis.ts'
import type { Job, Outcome, Running, RunOptions } from './job.ts'
import { IS_LINUX, type Machine, surveyMachine } from './machine.ts'
import { allowedHosts, CACHED_REGISTRIES, LOCALHOST, relayLines } from './network.ts'
import { outcomeOf } from './outcome.ts'
import { RUN_SCRIPT, SCRIPT_VARIABLE, scriptFor } from './prelude.ts'
import { launchTree } from './process-tree.ts'

const BROKER_IDLE_MS = 60_000
const MEGABYTE = 1024 * 1024

export interface SandboxOptions {
  config: Config
  secrets: Secrets
  /** The port of the tools and the gateway on 127.0.0.1, which every job may reach. */
  hostPort?: number
  /** The service's own environment. */
  hostEnv?: NodeJS.ProcessEnv
}

/** With no `secrets`, it has no private registries, and so starts whether or not their tokens are set. */
export function createSandbox(options: Omit<SandboxOptions, 'secrets'> & { secrets?: Secrets | undefined }): Sandbox {
  const { config, secrets } = options
  if (secrets) return new Sandbox({ ...options, secrets })
  const executor = { ...config.executor, registries: [] }
  return new Sandbox({ ...options, config: { ...config, executor }, secrets: new Secrets(() => undefined) })
}

/** Runs jobs confined, or with `executor.sandbox: none` merely in a clean environment. */
export class Sandbox {
  readonly #options: SandboxOptions
  readonly #hostEnv: NodeJS.ProcessEnv
  readonly #live = new Set<Promise<Running>>()
  #surveyed: Machine | undefined
  #broker: Promise<Broker> | undefined
  #idle: NodeJS.Timeout | undefined
  #closed = false

  constructor(options: SandboxOptions) {
    this.#options = options
    this.#hostEnv = options.hostEnv ?? process.env
  }

  /** Throws a Fault when the sandbox itself cannot start. */
  async spawn(job: Job): Promise<Running> {
    if (this.#closed) throw new Error('The sandbox is closed')
    clearTimeout(this.#idle)
    const launching = this.#launch(job)
    this.#live.add(launching)
    const forget = () => {
      this.#live.delete(launching)
      if (this.#live.size === 0) this.#idle = setTimeout(() => void this.#stopBroker(), BROKER_IDLE_MS).unref()
    }
    launching.then(({ exited }) => exited).then(forget, forget)
    return launching
  }

  async run(job: Job, options: RunOptions = {}): Promise<Outcome> {
    return outcomeOf(await this.spawn(job), options)
  }

  async close(): Promise<void> {
    this.#closed = true
    await Promise.allSettled([...this.#live].map(async (launching) => (await launching).kill()))
    await this.#stopBroker()
  }

  get #machine(): Machine {
    return (this.#surveyed ??= surveyMachine(this.#options.config, this.#hostEnv))
  }

  get #registries(): URL[] {
    return [...this.#machine.mirrors.urls, ...this.#options.config.executor.registries.map(({ url }) => new URL(url))]
  }

  async #launch(job: Job): Promise<Running> {
    await mkdir(job.home, { recursive: true })
    if (this.#options.config.executor.sandbox === 'none') return this.#launchUnconfined(job)
    return this.#launchConfined(await this.#readyBroker(), job)
  }

  #launchUnconfined(job: Job): Promise<Running> {
    const env = this.#machine.outboundEnv
    return this.#start(RUN_SCRIPT, scriptFor(job, this.#machine, { env, lines: [] }), false)
  }

  async #launchConfined(broker: Broker, job: Job): Promise<Running> {
    const { hostPort } = this.#options
    const id = randomBytes(18).toString('base64url')
    const hosts = [...allowedHosts(job.allow, this.#registries), ...(hostPort ? [`127.0.0.1:${hostPort}`] : [])]
    const confinement = {
      id,
      hosts,
      command: RUN_SCRIPT,
      writable: [job.cwd, job.home, ...(job.writable ?? [])],
      shown: [...this.#machine.shown, ...(job.readable ?? [])],
      hidden: this.#machine.hidden,
    }
    const { shellLine, env } = await broker.confine(confinement, job.onRefused).catch((error) => {
      const fix = 'Check `network.allow`, whose entries look like `example.com`, `*.example.com` or `localhost:5432`'
      throw new Fault(`The sandbox refused its settings: ${messageOf(error)}`, fix)
    })
    // The library also exempts private addresses from its proxy, which would cut off a mirror that has one.
    const network = {
      env: { ...env, NO_PROXY: LOCALHOST, no_proxy: LOCALHOST },
      lines: IS_LINUX ? relayLines(hosts) : [],
    }
    const launching = this.#start(shellLine, scriptFor(job, this.#machine, network), IS_LINUX)
    const release = () => broker.release(id)
    launching.then(({ exited }) => exited).then(release, release)
    return launching
  }

  #start(shellLine: string, script: string, namespaced: boolean): Promise<Running> {
    // At level 0, a bash whose input is a socket takes itself for a remote login and reads ~/.bashrc.
    const env = { PATH: this.#hostEnv.PATH ?? '', SHLVL: '1', [SCRIPT_VARIABLE]: script }
    return launchTree({ shellLine, env, namespaced })
  }

  #readyBroker(): Promise<Broker> {
    if (this.#broker) return this.#broker
    const starting = this.#startBroker()
    const lose = () => {
      if (this.#broker !== starting) return
      this.#broker = undefined
      // Without their proxy, jobs would hang on with no network.
      for (const launching of this.#live) launching.then((running) => running.kill()).catch(() => {})
    }
    starting.then(({ exited }) => exited).then(lose, lose)
    return (this.#broker = starting)
  }

  async #startBroker(): Promise<Broker> {
    const { config, secrets } = this.#options
    const settings = {
      cacheFolder: join(config.stateDir, 'package-cache'),
      cacheBytes: config.executor.packageCacheMb * MEGABYTE,
      registries: [...CACHED_REGISTRIES.map((host) => `https://${host}`), ...this.#registries.map((url) => url.origin)],
      credentials: config.executor.registries.map(({ url, tokenEnv }) => ({ url, token: secrets.require(tokenEnv) })),
      caFiles: this.#machine.mirrors.caFiles,
      allowUnixSockets: config.executor.allowUnixSockets,
    }
    const broker = await startBroker(settings, { ...this.#machine.outboundEnv, PATH: this.#hostEnv.PATH }).catch(
      (error) => Promise.reject(sandboxFault(messageOf(error))),
    )
    // A trial tells a system that forbids the sandbox from a command that fails in it.
    const home = broker.scratch
    const trial = await this.#launchConfined(broker, { command: ['true'], cwd: home, home, allow: [] }).then(
      (running) => outcomeOf(running, {}),
      (error) => ({ code: 1, stderr: messageOf(error) }),
    )
    if (trial.code === 0) return broker
    await broker.close()
    throw sandboxFault(trial.stderr)
  }

  async #stopBroker(): Promise<void> {
    const stopping = this.#broker
    this.#broker = undefined
    await stopping?.then((broker) => broker.close()).catch(() => {})
  }
}
