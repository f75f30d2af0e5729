import http from 'node:http'
import https from 'node:https'
import { createRequire } from 'node:module'
import type * as Lark from '@larksuiteoapi/node-sdk'
import { backoff, pause } from '../../support/backoff.ts'
import { Fault, RetryLater } from '../contract.ts'
import type { Api } from './api.ts'
import { type Message, recalledEvent, receivedEvent } from './message.ts'
import type { Chat } from './options.ts'

const HANDSHAKE_MS = 15_000
const WATCH_MS = 250
const FIRST_RETRY_MS = 250
const LAST_RETRY_MS = 60_000
/** A connection that ends sooner counts as a failure, so that a flapping one backs off. */
const STEADY_MS = 60_000
const NETWORK_FIX = 'It reconnects by itself. If this lasts, check that the network and proxy let WebSockets through'

/** An event is acknowledged when its handler resolves, and sent again by Feishu when it rejects. */
export interface Listener {
  message(message: Message, chat: Chat): Promise<void>
  recall(id: string, chat: string, at?: number): Promise<void>
  connected(): void
  disconnected(cause: unknown): void
}

/** Holds a long connection until aborted. The SDK's own reconnecting gives up on some errors, so it is not used. */
export async function stayConnected(api: Api, pingTimeoutSeconds: number, listener: Listener, signal: AbortSignal) {
  let failures = 0
  while (!signal.aborted) {
    const began = performance.now()
    try {
      await connect(api, pingTimeoutSeconds, listener, signal)
    } catch (error) {
      if (signal.aborted) return
      listener.disconnected(error)
      failures = performance.now() - began > STEADY_MS ? 1 : failures + 1
      const asked = error instanceof RetryLater ? error.afterMs : 0
      await pause(Math.max(asked, backoff(failures, FIRST_RETRY_MS, LAST_RETRY_MS)), signal)
    }
  }
}

/** One connection: returns once aborted, and throws when it cannot be made or is lost. */
export async function connect(
  api: Api,
  pingTimeoutSeconds: number,
  listener: Omit<Listener, 'disconnected'>,
  signal: AbortSignal,
) {
  const endpoint = await api.endpoint()
  // `import` would take twice the time and memory, as it parses the SDK's 6 MB for its exports too.
  const lark = createRequire(import.meta.url)('@larksuiteoapi/node-sdk') as typeof Lark
  const ignore = () => {}
  const logger = { error: ignore, warn: ignore, info: ignore, debug: ignore, trace: ignore }
  let opened = false
  const client = new lark.WSClient({
    appId: api.app.id,
    appSecret: api.app.secret(),
    domain: api.app.baseUrl,
    // The endpoint is the client's only request, and it would hide why that failed.
    httpInstance: { request: async () => endpoint } as unknown as Lark.HttpInstance,
    // Without an agent the socket would dial past a proxy.
    agent: api.app.baseUrl.startsWith('https:') ? https.globalAgent : http.globalAgent,
    autoReconnect: false,
    handshakeTimeoutMs: HANDSHAKE_MS,
    wsConfig: { pingTimeout: pingTimeoutSeconds },
    logger,
    onReady() {
      opened = true
      listener.connected()
    },
  })
  const eventDispatcher = new lark.EventDispatcher({ logger }).register({
    'im.message.receive_v1'(event) {
      const { message, direct } = receivedEvent.parse(event)
      return listener.message(message, { id: message.chat, direct })
    },
    'im.message.recalled_v1'(event) {
      const { message_id, chat_id, recall_time } = recalledEvent.parse(event)
      return listener.recall(message_id, chat_id, recall_time)
    },
  })
  try {
    await client.start({ eventDispatcher })
    // With its reconnecting off, the client has no callback for a connection that ends.
    while (!signal.aborted) {
      const { state } = client.getConnectionStatus()
      if (state === 'failed') throw new Fault('The socket could not be opened', NETWORK_FIX)
      if (opened && state !== 'connected') throw new Fault('The socket closed, or stopped answering pings', NETWORK_FIX)
      await pause(WATCH_MS, signal)
    }
  } finally {
    client.close({ force: true })
  }
}
