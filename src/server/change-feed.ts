import type { ServerResponse } from 'node:http'
import type { Change } from '../api/types.ts'
import { Refusal } from '../domain/problem.ts'
import { PRIVATE_HEADERS } from './answers.ts'
import type { Served } from './handler.ts'

const MAX_CLIENTS = 100
const MAX_PENDING = 100
const INTERVAL_MS = 100
/** A reverse proxy closes a connection that stays silent. */
const KEEP_ALIVE_MS = 25_000

/** Sends the first change at once, and those that follow together. What a slow client misses becomes `all`. */
class Client {
  readonly #outgoing: ServerResponse
  readonly #pending = new Map<string, Change>()
  #timer: NodeJS.Timeout | undefined

  constructor(outgoing: ServerResponse) {
    this.#outgoing = outgoing
    const keepAlive = setInterval(() => this.#writable && outgoing.write(':\n\n'), KEEP_ALIVE_MS)
    outgoing.on('drain', () => this.#schedule(0))
    outgoing.on('close', () => [keepAlive, this.#timer].forEach(clearTimeout))
  }

  tell(change: Change): void {
    if (this.#pending.has('all')) return
    if (this.#pending.size < MAX_PENDING) {
      this.#pending.set('id' in change ? `${change.type} ${change.id}` : change.type, change)
    } else {
      this.#pending.clear()
      this.#pending.set('all', { type: 'all' })
    }
    this.#schedule(0)
  }

  end(): void {
    this.#outgoing.end()
  }

  get #writable(): boolean {
    return !this.#outgoing.writableNeedDrain && !this.#outgoing.writableEnded
  }

  #schedule(ms: number): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      if (this.#pending.size === 0 || !this.#writable) return
      this.#outgoing.write(`data: ${JSON.stringify([...this.#pending.values()])}\n\n`)
      this.#pending.clear()
      this.#schedule(INTERVAL_MS)
    }, ms)
  }
}

export class ChangeFeed {
  readonly #clients = new Set<Client>()
  readonly #subscriptions: (() => void)[]

  constructor({ store, executor, configFile }: Served) {
    const tell = (change: Change) => this.#clients.forEach((client) => client.tell(change))
    this.#subscriptions = [
      store.onChange(tell),
      executor.onTranscript((id) => tell({ type: 'transcript', id })),
      configFile.onChange(() => {
        tell({ type: 'settings' })
        tell({ type: 'status' })
      }),
    ]
  }

  add(outgoing: ServerResponse): void {
    if (this.#clients.size >= MAX_CLIENTS)
      throw new Refusal('rate_limited', `${MAX_CLIENTS} clients are listening already`)
    outgoing.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no', ...PRIVATE_HEADERS })
    if (outgoing.req.method === 'HEAD') return void outgoing.end()
    const client = new Client(outgoing)
    this.#clients.add(client)
    outgoing.on('close', () => this.#clients.delete(client))
    // Hints carry no state, so this is all that a client needs after a gap.
    client.tell({ type: 'all' })
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe()
    for (const client of this.#clients) client.end()
  }
}
