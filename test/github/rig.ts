import { on } from 'node:events'
import { createServer } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { expect, onTestFinished } from 'vitest'
import type { WriteContent } from '../../src/domain/write.ts'
import { type Instance, startInstance } from '../../src/sources/conformance/instance.ts'
import { MemoryHost } from '../../src/sources/conformance/memory-host.ts'
import type { OutgoingWrite, SourceEvent } from '../../src/sources/contract.ts'
import kind from '../../src/sources/github/source.ts'
import { type GitHub, startGitHub } from '../../src/standins/github/github.ts'
import type { PullRequestDraft } from '../../src/standins/github/pull-request.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'

export const SECRET = 'a-webhook-secret'
export const DELIVERIES = ['polling', 'webhook'] as const
export const REPOSITORY = 'acme/widgets'

/** With webhooks, polling is too slow to find anything, so a test passes by them alone. */
export function pollingFor(delivery: (typeof DELIVERIES)[number]) {
  return { seconds: delivery === 'webhook' ? 3600 : 0.02, requestsPerMinute: 600_000, ciQuietSeconds: 0 }
}

const until = (holds: () => unknown, message: string) => expect.poll(holds, { message }).toBeTruthy()

/** The Source against the stand-in, with a host in memory. */
export class Rig {
  readonly github: GitHub
  readonly repository
  readonly secrets: Record<string, string>
  readonly host: MemoryHost
  /** The ids of the Triggers in each commit. */
  readonly commits: string[][] = []
  options: Record<string, unknown>
  #instance?: Instance
  #writes = 0
  #ahead = 0

  constructor(github: GitHub, delivery: (typeof DELIVERIES)[number], options: object) {
    this.github = github
    github.traffic.quota.limit = 1_000_000
    github.traffic.setMaxListeners(0)
    this.repository = github.createRepository(REPOSITORY, { files: { 'a.js': 'one\n' }, writers: ['alice'] })
    this.secrets = { GITHUB_TOKEN: github.token, WEBHOOK_SECRET: SECRET }
    this.host = new MemoryHost({ name: 'github', secrets: this.secrets, now: () => Date.now() + this.#ahead })
    const common = { repositories: [REPOSITORY], apiUrl: github.apiUrl, webhookSecretEnv: 'WEBHOOK_SECRET' }
    this.options = { ...common, polling: pollingFor(delivery), ...options }
    const receive = this.host.receive.bind(this.host)
    this.host.receive = async (events, positions) => {
      const received = await receive(events, positions)
      const stored = events.filter((_, index) => received[index]?.status === 'stored')
      if (stored.length > 0) this.commits.push(stored.map(({ id }) => id))
      return received
    }
  }

  /** Works without `start`, for tests that only call it. */
  get source() {
    this.#instance ??= { source: kind.create(kind.options.parse(this.options), this.host), stop: async () => {} }
    return this.#instance.source
  }

  get texts(): string[] {
    return this.host.events.map(({ text }) => text)
  }

  /** Resolves once the first round of polling is over. */
  async start(): Promise<this> {
    let swept = false
    const notice = ({ path }: { path: string }) => (swept ||= path.includes('/pulls?'))
    this.github.traffic.on('exchange', notice)
    this.#instance = startInstance(kind, this.options, this.host)
    await until(() => swept || this.host.problems.size > 0, 'the first round')
    this.github.traffic.off('exchange', notice)
    return this
  }

  async stop(): Promise<void> {
    await this.#instance?.stop()
    this.#instance = undefined
  }

  /** Lets time pass for the host and for GitHub. */
  advance(ms: number): void {
    this.#ahead += ms
    this.github.advance(ms)
  }

  async trigger(wanted: string | ((event: SourceEvent) => boolean)): Promise<SourceEvent> {
    const find = () => this.host.events.find(typeof wanted === 'string' ? ({ text }) => text.includes(wanted) : wanted)
    await until(find, `a Trigger for ${String(wanted)}`)
    return find()!
  }

  async filtered(id: string): Promise<string> {
    await until(() => this.host.filtered.has(id), `${id} to be filtered`)
    return this.host.filtered.get(id)!.filtered
  }

  /** Waits until GitHub has been asked for such a path so many more times. */
  async asked(pattern: RegExp, times = 1): Promise<void> {
    let count = 0
    for await (const [{ path }] of on(this.github.traffic, 'exchange')) {
      if (pattern.test(path) && ++count >= times) return
    }
  }

  openPull(author: string, draft: Partial<PullRequestDraft> = {}) {
    const { branch = `change-${this.repository.conversations.length}`, from = this.repository } = draft
    from.push(author, branch, { 'a.js': `${branch}\n` })
    return this.repository.openPullRequest(author, { title: 'A change', ...draft, branch })
  }

  outgoing(thread: string, content: WriteContent, address: OutgoingWrite['address'] = {}): OutgoingWrite {
    return { key: `wr-${++this.#writes}`, thread, address, content, doubtful: false, createdAt: Date.now() }
  }
}

export async function createRig(delivery: (typeof DELIVERIES)[number] = 'polling', options: object = {}): Promise<Rig> {
  const rig = new Rig(await startGitHub(), delivery, options)
  const listener = getRequestListener((request) => rig.source.webhook!(request), { overrideGlobalObjects: false })
  const server = createServer((request, response) => void listener(request, response))
  const port = await listenLocally(server)
  if (delivery === 'webhook') rig.github.webhooks.sendTo(`http://127.0.0.1:${port}`, SECRET)
  onTestFinished(async () => {
    rig.github.webhooks.stop()
    await rig.stop()
    await closeServer(server)
    await rig.github.close()
  })
  return rig
}

export async function startRig(...settings: Parameters<typeof createRig>): Promise<Rig> {
  return (await createRig(...settings)).start()
}

/** Calls a worker's tool as the Executor does. Each write is tried a second time, as after a crash. */
export async function callTool(rig: Rig, name: string, input: object, ownThreads: string[] = []) {
  const tool = rig.source.tools!.find((candidate) => candidate.name === name)!
  return tool.call(tool.input.parse(input), {
    reach: { repository: REPOSITORY, threads: ownThreads, ownThreads },
    trigger: async (thread) => ({ thread, address: {} }),
    async write(thread, address, action) {
      const write = rig.outgoing(thread, { type: 'tool', name, input: action }, address)
      await rig.source.write(write)
      await rig.source.write({ ...write, doubtful: true })
      return 'Written'
    },
  })
}
