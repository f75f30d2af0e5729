import { statfs } from 'node:fs/promises'
import { Fault, messageOf, nodeProblemKey } from '../domain/problem.ts'
import type { RepositoryRef } from '../domain/trigger.ts'
import { openAi } from '../model/dialects.ts'
import { MODEL_PROBLEM, outageOf, unreachable } from '../model/failures.ts'
import { backoff, pause } from '../support/backoff.ts'
import { providerRequest, readText, send } from './gateway/provider.ts'
import type { Host } from './host.ts'
import { settingsFor } from './settings.ts'
import { tryBooting } from './spare.ts'

const PROBE_MS = 60_000
const PING = { stream: true, max_tokens: 16, messages: [{ role: 'user', content: 'ping' }] }

/** Throws a Fault when the key is missing. */
function ping({ config, secrets }: Host, model: string) {
  return providerRequest(openAi, { body: PING, model, headers: {} }, config().model, secrets)
}

/** Where the general model answers, the fault lies with one repository's own, and others need not wait. */
function tryModels(host: Host, repository: RepositoryRef | null): Promise<void> {
  const models = new Set([settingsFor(host.config(), repository).model, host.config().model.worker])
  return Promise.any([...models].map((model) => tryModel(host, model))).catch(({ errors }: AggregateError) =>
    Promise.reject(errors[0]),
  )
}

async function tryModel(host: Host, model: string): Promise<void> {
  const request = ping(host, model)
  const answer = await send(request, AbortSignal.any([host.stopping, AbortSignal.timeout(PROBE_MS)]))
    .then(async (each) => ({ status: each.statusCode ?? 502, text: await readText(each, 2 ** 20) }))
    .catch((error) => Promise.reject(unreachable(request.url, messageOf(error)).fault))
  const outage = answer.status !== 200 && outageOf(answer, { url: request.url, model }, host.config().model)
  if (outage) throw outage.fault
}

async function tryDisk({ stateDir, config }: Host): Promise<void> {
  const { bavail, bsize } = await statfs(stateDir)
  const { minFreeDiskMb } = config().executor
  if (bavail * bsize >= minFreeDiskMb * 2 ** 20) return
  throw new Fault(
    `Less than ${minFreeDiskMb} MB are free in ${stateDir}`,
    'Free some space, or lower executor.minFreeDiskMb',
  )
}

/** Faults of the system that make launches wait. Each is shown as a Problem, and tried until it has passed. */
export class Holds {
  readonly #host: Host
  readonly #released: () => void
  readonly #held = new Map<string, Promise<void>>()
  #changed = new AbortController()

  constructor(host: Host, released: () => void) {
    this.#host = host
    this.#released = released
  }

  get any(): boolean {
    return this.#held.size > 0
  }

  /** Drops what an earlier run raised, and finds what can be known without starting anything. */
  async start(): Promise<void> {
    for (const key of [this.#own('workers'), this.#own('disk'), MODEL_PROBLEM]) this.#host.problems.clear(key)
    await this.mayLaunch()
  }

  async mayLaunch(): Promise<boolean> {
    const host = this.#host
    await this.#check(MODEL_PROBLEM, async () => void ping(host, host.config().model.worker))
    await this.#check(this.#own('disk'), () => tryDisk(host))
    return !this.any
  }

  /** Whether the model fails for everyone. If it does, launches wait from here on. */
  modelIsDown(repository: RepositoryRef | null): Promise<boolean> {
    return this.#check(MODEL_PROBLEM, () => tryModels(this.#host, repository))
  }

  /** Whether the sandbox or the agent fails for everyone. If it does, launches wait from here on. */
  workersAreDown(): Promise<boolean> {
    return this.#check(this.#own('workers'), () => tryBooting(this.#host))
  }

  /** The configuration changed, so each fault is tried again at once. */
  review(): void {
    this.#changed.abort()
    this.#changed = new AbortController()
  }

  async stopped(): Promise<void> {
    await Promise.all(this.#held.values())
  }

  #own(topic: 'disk' | 'workers'): string {
    return nodeProblemKey(this.#host.node, topic)
  }

  async #check(key: string, probe: () => Promise<void>): Promise<boolean> {
    if (this.#held.has(key)) return true
    if (await this.#passes(key, probe)) return false
    if (!this.#held.has(key)) this.#held.set(key, this.#holdUntil(key, probe))
    return true
  }

  async #passes(key: string, probe: () => Promise<void>): Promise<boolean> {
    const { problems, stopping } = this.#host
    try {
      await probe()
      return true
    } catch (error) {
      if (!stopping.aborted) problems.raiseError(key, 'Work is waiting', error, 'Run `dsh-superagent doctor`')
      return false
    }
  }

  async #holdUntil(key: string, probe: () => Promise<void>): Promise<void> {
    const { problems, stopping } = this.#host
    let failures = 0
    do {
      await pause(backoff(++failures, 1000, PROBE_MS), AbortSignal.any([stopping, this.#changed.signal]))
      if (stopping.aborted) return
    } while (!(await this.#passes(key, probe)))
    this.#held.delete(key)
    problems.clear(key)
    this.#released()
  }
}
