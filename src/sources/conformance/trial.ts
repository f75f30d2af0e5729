import assert from 'node:assert/strict'
import { digest } from '../../domain/ids.ts'
import { messageOf } from '../../domain/problem.ts'
import { pause } from '../../support/backoff.ts'
import type { OutgoingWrite, Source, SourceEvent, SourceKind } from '../contract.ts'
import { type Instance, startInstance } from './instance.ts'
import { MemoryHost, type MemoryHostSettings } from './memory-host.ts'

const LOOK_AGAIN_MS = 10

/** A kind's side of the world, fresh for each check. */
export interface Platform {
  /** The instance's options as the configuration would give them. Make any polling quick. */
  options: unknown
  host?: MemoryHostSettings
  /** Makes exactly one Trigger's worth happen, as a rule a person saying `text` to the agent. The Source may be down. */
  happen(text: string): void | Promise<void>
  /** Whether the event is the one that `happen(text)` caused. By default: its text holds `text`. */
  tells?(event: SourceEvent, text: string): boolean
  /** For a Source that is called (`webhook`, `submit`): sends it everything that has happened, again. */
  deliver?(source: Source): Promise<void>
  /** Whether a started Source is listening. By default: it has no `run`, or has committed a read position. */
  ready?(host: MemoryHost): boolean | Promise<boolean>
  /** The texts of the agent's messages on the platform. Absent where writes go to no platform. */
  written?(): string[] | Promise<string[]>
  /** Text that addresses the agent there. */
  mention?: string
  close?(): void | Promise<void>
}

/** One check's Source, host and platform. */
export class Trial<Options> {
  readonly host: MemoryHost
  readonly platform: Platform
  readonly #kind: SourceKind<Options>
  readonly #timeoutMs: number
  #instance: Instance | undefined

  constructor(kind: SourceKind<Options>, platform: Platform, timeoutMs: number) {
    this.#kind = kind
    this.platform = platform
    this.#timeoutMs = timeoutMs
    this.host = new MemoryHost(platform.host)
  }

  get source(): Source {
    assert.ok(this.#instance, 'The Source is not started')
    return this.#instance.source
  }

  async start(): Promise<void> {
    this.#instance = startInstance(this.#kind, this.platform.options, this.host)
    await this.#until('The Source never began to listen', async () => {
      if (this.platform.ready) return this.platform.ready(this.host)
      return !this.source.run || Object.keys(await this.host.positions('')).length > 0
    })
  }

  async stop(): Promise<void> {
    await this.#instance?.stop()
    this.#instance = undefined
  }

  async restart(): Promise<void> {
    await this.stop()
    await this.start()
  }

  /** Waits for the Trigger of what happened with this text. */
  async arrival(text: string): Promise<SourceEvent> {
    const find = () => this.host.events.find((event) => this.platform.tells?.(event, text) ?? event.text.includes(text))
    await this.#until(`"${text}" never arrived`, async () => {
      await this.platform.deliver?.(this.source)
      return find() !== undefined
    })
    return find() as SourceEvent
  }

  async say(text: string): Promise<SourceEvent> {
    await this.platform.happen(text)
    return this.arrival(text)
  }

  /** Two more events, with a restart between them, give any stray Trigger the time to show. */
  async assertTriggers(count: number, otherwise: string): Promise<void> {
    await this.say('Last but one')
    await this.restart()
    await this.say('The very last')
    await this.stop()
    const texts = this.host.events.map((event) => event.text)
    assert.equal(texts.length, count + 2, `${otherwise}: ${JSON.stringify(texts)}`)
  }

  /** The write of an answer to the event, on a Thread that a Ticket now subscribes to. */
  answer(event: SourceEvent, text: string): OutgoingWrite {
    const thread = event.channel?.thread ?? event.threads[0].key
    this.host.subscribe(thread)
    return {
      key: `wr-${digest(event.id, text)}`,
      thread,
      address: event.channel?.address ?? null,
      content: { type: 'message', text },
      doubtful: false,
      createdAt: this.host.now(),
    }
  }

  async #until(failure: string, holds: () => Promise<boolean>): Promise<void> {
    const deadline = performance.now() + this.#timeoutMs
    const causes = new Set<string>()
    // A last look after the deadline, as a busy machine may have given the Source no time before it.
    for (let late = false; !late;) {
      late = performance.now() > deadline
      try {
        if (await holds()) return
      } catch (error) {
        causes.add(messageOf(error))
      }
      await pause(LOOK_AGAIN_MS)
    }
    for (const problem of this.host.problems.values()) causes.add(problem.message)
    assert.fail([failure, ...causes].join('; '))
  }
}
