import type { Server } from 'node:http'
import protobuf from 'protobufjs'
import { type WebSocket, WebSocketServer } from 'ws'

/** The two ids are 64-bit on Feishu. Small ones are the same on the wire, and loading the SDK breaks 64-bit fields. */
const FRAME = protobuf
  .parse(
    `syntax = "proto2";
    message Header { required string key = 1; required string value = 2; }
    message Frame {
      required uint32 SeqID = 1; required uint32 LogID = 2; required int32 service = 3; required int32 method = 4;
      repeated Header headers = 5; optional bytes payload = 8;
    }`,
  )
  .root.lookupType('Frame')
const CONTROL = 0
const DATA = 1
const FRAGMENT_BYTES = 4096

interface Frame {
  method: number
  headers: { key: string; value: string }[]
  payload: Uint8Array
}

/** The long connection. An event sent while nobody is connected is lost, as it may be on Feishu. */
export class LongConnection {
  /** How many connections there have been. */
  opened = 0
  /** How many events the client acknowledged, and how many it answered with a failure. */
  acknowledged = 0
  failed = 0
  /** Every event waits so long before it is sent. */
  delayMs = 0
  readonly clientConfig: object
  readonly #server: WebSocketServer
  readonly #live = new Set<WebSocket>()
  #held: object[] | undefined

  constructor(server: Server, pingSeconds: number) {
    this.clientConfig = { PingInterval: pingSeconds, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 }
    this.#server = new WebSocketServer({ server })
    this.#server.on('connection', (socket) => {
      this.opened++
      this.#live.add(socket)
      socket.on('close', () => this.#live.delete(socket))
      socket.on('error', () => socket.terminate())
      socket.on('message', (data: Buffer) => this.#answer(socket, FRAME.decode(data) as unknown as Frame))
    })
  }

  get connected(): boolean {
    return this.#live.size > 0
  }

  /** The open connections stay open, and never send again. */
  silence(): void {
    this.#live.clear()
  }

  drop(): void {
    this.#live.clear()
    for (const socket of this.#server.clients) socket.terminate()
  }

  /** Keeps events back until `release` or `discard`. */
  hold(): void {
    this.#held ??= []
  }

  release(order: 'in order' | 'reversed' = 'in order'): void {
    const held = this.discard()
    for (const event of order === 'reversed' ? held.reverse() : held) this.send(event)
  }

  discard(): object[] {
    const held = this.#held ?? []
    this.#held = undefined
    return held
  }

  send(event: object): void {
    if (this.#held) this.#held.push(event)
    else if (this.delayMs > 0) setTimeout(() => this.#deliver(event), this.delayMs).unref()
    else this.#deliver(event)
  }

  /** To one client only, as Feishu does. */
  #deliver(event: object): void {
    const socket = [...this.#live].at(-1)
    if (!socket) return
    const payload = Buffer.from(JSON.stringify(event))
    const id = crypto.randomUUID()
    const sum = Math.ceil(payload.length / FRAGMENT_BYTES)
    for (let seq = 0; seq < sum; seq++) {
      const headers = { type: 'event', message_id: id, trace_id: id, sum: String(sum), seq: String(seq) }
      sendFrame(socket, DATA, headers, payload.subarray(seq * FRAGMENT_BYTES, (seq + 1) * FRAGMENT_BYTES))
    }
  }

  #answer(socket: WebSocket, { method, payload }: Frame): void {
    if (!this.#live.has(socket)) return
    if (method === CONTROL)
      return sendFrame(socket, CONTROL, { type: 'pong' }, Buffer.from(JSON.stringify(this.clientConfig)))
    const { code } = JSON.parse(Buffer.from(payload).toString()) as { code: number }
    if (code === 200) this.acknowledged++
    else this.failed++
  }
}

function sendFrame(socket: WebSocket, method: number, headers: Record<string, string>, payload: Uint8Array): void {
  const pairs = Object.entries(headers).map(([key, value]) => ({ key, value }))
  socket.send(FRAME.encode({ SeqID: 0, LogID: 0, service: 1, method, headers: pairs, payload }).finish())
}
