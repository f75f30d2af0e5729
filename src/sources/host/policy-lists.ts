import { isDeepStrictEqual } from 'node:util'
import type { PolicySettings } from '../../config/schema.ts'
import type { Context } from '../../context.ts'
import type { Member, Policy, SourcePolicy } from '../../domain/policy.ts'
import { Fault, messageOf, Refusal } from '../../domain/problem.ts'
import type { Json } from '../../domain/trigger.ts'
import { findPosition } from '../../store/queries/positions.ts'
import { pause } from '../../support/backoff.ts'
import { publishSettings, settingsInForce } from './policy-settings.ts'
import { problemKey } from './source-host.ts'
import type { Sources } from './sources.ts'

const SYNC_INTERVAL_MS = 10 * 60_000
const RETRY_INTERVAL_MS = 30_000

type Part = PolicySettings['sources'][string]

/** What a Source has told of its lists. It is stored, so that a failed sync keeps the last list. */
interface Known {
  /** A name stays with the account that had it when it was listed, so a login registered anew gains nothing. */
  pins: [name: string, member: Member][]
  synced?: { sync: string; members: Member[] }
}

interface Lookup {
  known: Known
  failures: unknown[]
  /** Set when a name has no id yet, or a sync no list, because the platform could not be asked. */
  blocker?: unknown
}

export interface Synced {
  version: string
  sources: { source: string; allowed: number; bots: number; errors: string[] }[]
}

/** Keeps the Policy in force equal to the configuration's, with its names resolved and its lists synced. */
export class PolicyLists {
  readonly #context: Context
  readonly #sources: Sources
  /** Sources whose lists are not whole yet, each with the attempt under way, if any. */
  readonly #incomplete = new Map<string, Promise<Lookup> | undefined>()
  #adopting: Promise<unknown> = Promise.resolve()

  constructor(context: Context, sources: Sources) {
    this.#context = context
    this.#sources = sources
  }

  /** Puts the configuration's Policy in force at once, from what is known. A removal never waits for a platform. */
  async apply(): Promise<void> {
    await publishSettings(this.#context)
    for (const [name, part] of Object.entries(await this.#parts())) {
      const known = await this.#known(name)
      const unsynced = part.sync !== undefined && known.synced?.sync !== JSON.stringify(part.sync)
      const unpinned = [...part.allowed, ...part.bots].filter((each) => !known.pins.some(([pinned]) => pinned === each))
      if (unsynced || (this.#sources.get(name)?.identify && unpinned.length > 0)) this.#incomplete.set(name, undefined)
    }
    await this.#adopt()
  }

  /** Holds a Source's Triggers back while a listed person could be taken for a stranger. */
  async ready(name: string): Promise<void> {
    if (!this.#incomplete.has(name)) return
    const attempt = this.#incomplete.get(name) ?? this.#syncSource(name)
    this.#incomplete.set(name, attempt)
    const { blocker } = await attempt.finally(() => this.#incomplete.has(name) && this.#incomplete.set(name, undefined))
    if (blocker) throw blocker
  }

  async sync(): Promise<Synced> {
    const names = Object.keys(await this.#parts())
    const lookups = await Promise.all(names.map((name) => this.#syncSource(name)))
    const { policy, policyVersion } = await this.#context.engine.controls()
    const sources = names.map((source, index) => ({
      source,
      allowed: new Set(policy.sources[source]?.allowed.map(({ id }) => id)).size,
      bots: policy.sources[source]?.bots.length ?? 0,
      errors: lookups[index]?.failures.map(messageOf) ?? [],
    }))
    return { version: policyVersion, sources }
  }

  async keepSynced(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const whole = await this.sync().then(
        ({ sources }) => sources.every(({ errors }) => errors.length === 0),
        () => false,
      )
      await pause(whole ? SYNC_INTERVAL_MS : RETRY_INTERVAL_MS, signal)
    }
  }

  /** The Policy that a draft stands for. Stores nothing. */
  draft(settings: PolicySettings): Promise<Policy> {
    return policyOf(settings, async (name, part) => {
      const { known, failures } = await this.#lookUp(name, part, false)
      if (failures.length > 0) throw failures[0]
      return this.#partOf(name, part, known)
    })
  }

  async #syncSource(name: string): Promise<Lookup> {
    const { engine, problems } = this.#context
    const part = (await this.#parts())[name]
    const lookup = part ? await this.#lookUp(name, part, true) : { known: { pins: [] }, failures: [] }
    await engine.receive(`${name}:policy`, [], { lists: lookup.known as unknown as Json })
    await this.#adopt()
    if (!lookup.blocker && isDeepStrictEqual(part, (await this.#parts())[name])) this.#incomplete.delete(name)
    const key = problemKey(name, 'lists')
    if (lookup.failures.length === 0) problems.clear(key)
    else
      problems.raiseError(
        key,
        `The allowed list of ${name} is not up to date`,
        lookup.failures[0],
        `Check policy.sources.${name}; the last list stays in force`,
      )
    return lookup
  }

  async #lookUp(name: string, part: Part, resync: boolean): Promise<Lookup> {
    const source = this.#sources.get(name)
    const before = await this.#known(name)
    const lookup: Lookup = { known: { pins: [], synced: before.synced }, failures: [] }
    for (const listed of new Set([...part.allowed, ...part.bots])) {
      try {
        const member = before.pins.find(([pinned]) => pinned === listed)?.[1] ?? (await source?.identify?.(listed))
        if (member) lookup.known.pins.push([listed, member])
      } catch (error) {
        lookup.failures.push(error)
        if (!(error instanceof Refusal)) lookup.blocker = error
      }
    }
    const sync = JSON.stringify(part.sync)
    const first = before.synced?.sync !== sync
    if (source && part.sync !== undefined && (resync || first)) {
      try {
        if (!source.members) throw new Refusal('invalid', 'this kind of Source has nothing to sync from')
        lookup.known.synced = { sync, members: await source.members(part.sync) }
      } catch (error) {
        lookup.failures.push(error)
        // What only the operator can mend must not keep those who are listed by name from being heard.
        if (first && !(error instanceof Fault || error instanceof Refusal)) lookup.blocker = error
      }
    }
    return lookup
  }

  #adopt(): Promise<unknown> {
    const adopt = async () => {
      const partOf = async (name: string, part: Part) => this.#partOf(name, part, await this.#known(name))
      return this.#context.engine.adoptPolicy(await policyOf(await settingsInForce(this.#context), partOf))
    }
    return (this.#adopting = this.#adopting.then(adopt, adopt))
  }

  #partOf(name: string, { allowed, bots, sync = null, admission }: Part, known: Known): SourcePolicy {
    const identifies = this.#sources.get(name)?.identify !== undefined
    const pins = new Map(known.pins)
    const members = (names: string[]) =>
      names.flatMap((each) => pins.get(each) ?? (identifies ? [] : { id: each, name: each }))
    const synced = known.synced?.sync === JSON.stringify(sync) ? known.synced.members : []
    return { allowed: [...members(allowed), ...synced], bots: members(bots), sync, admission }
  }

  async #parts(): Promise<PolicySettings['sources']> {
    return (await settingsInForce(this.#context)).sources
  }

  async #known(name: string): Promise<Known> {
    return (
      ((await findPosition(this.#context.store.db, `${name}:policy`, 'lists')) as Known | undefined) ?? { pins: [] }
    )
  }
}

async function policyOf(
  { mode, rules, sources }: PolicySettings,
  partOf: (name: string, part: Part) => Promise<SourcePolicy>,
): Promise<Policy> {
  const parts = await Promise.all(
    Object.entries(sources).map(async ([name, part]) => [name, await partOf(name, part)] as const),
  )
  return {
    mode,
    rules: rules.map((rule) => ({ ...rule, name: rule.name ?? rule.id })),
    sources: Object.fromEntries(parts),
  }
}
