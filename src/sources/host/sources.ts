import type { Config } from '../../config/schema.ts'
import type { Context } from '../../context.ts'
import type { Situation } from '../../domain/gate.ts'
import { type ThreadId, threadIdOf, type TriggerId, triggerIdOf } from '../../domain/ids.ts'
import { Fault } from '../../domain/problem.ts'
import type { Channel, RepositoryRef } from '../../domain/trigger.ts'
import { backoff, pause } from '../../support/backoff.ts'
import type { Source } from '../contract.ts'
import { loadKind, parseOptions } from './kinds.ts'
import { createSourceHost, type Neighbours, problemKey } from './source-host.ts'

/** A `run` that has lasted this long is taken to be working again. */
const STEADY_AFTER_MS = 10_000

interface Instance {
  /** Its entry in the configuration, to tell when that changed. */
  entry: string
  /** Absent when it could not be created. */
  source?: Source
  stopping: AbortController
  running?: Promise<void>
}

/** The configured Source instances. One that fails is shown as a problem, and takes nothing else down. */
export class Sources implements Neighbours {
  readonly #context: Context
  readonly #instances = new Map<string, Instance>()
  listsReady: Neighbours['listsReady'] = async () => {}

  constructor(context: Context) {
    this.#context = context
  }

  get(name: string): Source | undefined {
    return this.#instances.get(name)?.source
  }

  require(name: string): Source {
    const source = this.get(name)
    if (source) return source
    throw new Fault(
      `No Source named "${name}" is running`,
      `Add or enable sources.${name} in ${this.#context.config().file}`,
    )
  }

  /** Those that are enabled and could be created. */
  all(): [name: string, source: Source][] {
    return [...this.#instances].flatMap(([name, { source }]) => (source ? [[name, source] as [string, Source]] : []))
  }

  /** An instance that is configured but broken still listens: a passing fault must not revoke a Mandate. */
  listens(situation: Situation): boolean {
    const instance = this.#instances.get(situation.source)
    return instance !== undefined && (instance.source?.listens(situation, situation.addressed) ?? true)
  }

  async repositories(reference: string): Promise<RepositoryRef[]> {
    const [source, name] = splitReference(reference)
    const port = this.require(source).repository
    const names = (await port?.names()) ?? []
    const meant = name === undefined ? names : names.filter((each) => each.toLowerCase() === name.toLowerCase())
    if (meant.length > 0) return meant.map((each) => ({ source, name: each }))
    throw new Fault(
      `"${reference}" names no repository`,
      `Write SOURCE or SOURCE:NAME, with a repository that sources.${source} is configured for`,
    )
  }

  channel(reference: string): Channel {
    const [source, target] = splitReference(reference)
    const channel = target === undefined ? undefined : this.require(source).channel?.(target)
    if (channel) return { threadId: threadIdOf(source, channel.thread), address: channel.address }
    throw new Fault(`"${reference}" names no Channel`, 'Write SOURCE:TARGET, such as a chat or an issue of that Source')
  }

  /** What a pasted link or a platform's id may stand for, best first. */
  locate(reference: string): { triggerIds: TriggerId[]; threadIds: ThreadId[] } {
    const found = this.all().map(([name, source]) => ({ name, ...source.locate?.(reference) }))
    return {
      triggerIds: found.flatMap(({ name, eventIds = [] }) => eventIds.map((id) => triggerIdOf(name, id))),
      threadIds: found.flatMap(({ name, thread }) => (thread === undefined ? [] : threadIdOf(name, thread))),
    }
  }

  threadAt(link: string): ThreadId | undefined {
    return this.locate(link).threadIds[0]
  }

  /** Brings the instances in line with the configuration. Those whose entry is unchanged keep running. */
  async configure(): Promise<void> {
    const { problems, config } = this.#context
    const entries = new Map(Object.entries(config().sources).filter(([, entry]) => entry.enabled))
    for (const name of new Set([...this.#instances.keys(), ...entries.keys()])) {
      const [old, entry] = [this.#instances.get(name), entries.get(name)]
      if (old?.source && old.entry === JSON.stringify(entry)) continue
      if (old) {
        await stopInstance(old)
        problems.clearWhere((key) => key.startsWith(problemKey(name, '')))
      }
      if (entry) this.#instances.set(name, await this.#create(name, entry))
      else this.#instances.delete(name)
    }
    problems.clearWhere((key) => key.startsWith('source:') && !entries.has(key.split(':')[1] ?? ''))
  }

  /** Starts the polling and streaming of every instance that is not running yet. */
  start(): void {
    for (const [name, instance] of this.#instances) {
      const { source, stopping } = instance
      if (!source?.run || instance.running) continue
      instance.running = this.#context.lead(`source ${name}`, stopping.signal, (signal) =>
        this.#keepRunning(name, source, signal),
      )
    }
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#instances.values()].map(stopInstance))
  }

  async #create(name: string, entry: Config['sources'][string]): Promise<Instance> {
    const { problems, config } = this.#context
    const instance: Instance = { entry: JSON.stringify(entry), stopping: new AbortController() }
    try {
      const kind = await loadKind(entry.kind, config().file)
      const options = parseOptions(kind, name, entry)
      if ('issues' in options)
        throw new Error(options.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '))
      instance.source = kind.create(options.data, createSourceHost(this.#context, name, this))
      problems.clear(problemKey(name, 'create'))
    } catch (error) {
      problems.raiseError(
        problemKey(name, 'create'),
        `${name} is not running`,
        error,
        `Correct sources.${name} in ${config().file}`,
      )
    }
    return instance
  }

  async #keepRunning(name: string, source: Source, signal: AbortSignal): Promise<void> {
    const { problems } = this.#context
    const key = problemKey(name, 'run')
    let failures = 0
    while (!signal.aborted) {
      const steady = setTimeout(() => {
        failures = 0
        problems.clear(key)
      }, STEADY_AFTER_MS)
      try {
        return await source.run?.(signal)
      } catch (error) {
        if (!signal.aborted)
          problems.raiseError(
            key,
            `${name} is not receiving`,
            error,
            'It is being tried again; `dsh-superagent doctor` checks it',
          )
      } finally {
        clearTimeout(steady)
      }
      await pause(backoff(++failures, 1000, 60_000), signal)
    }
  }
}

async function stopInstance(instance: Instance): Promise<void> {
  instance.stopping.abort()
  await instance.running
}

function splitReference(reference: string): [source: string, rest: string | undefined] {
  const colon = reference.indexOf(':')
  return colon < 0 ? [reference, undefined] : [reference.slice(0, colon), reference.slice(colon + 1)]
}
