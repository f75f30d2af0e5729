import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { type AddressInfo, isIPv6 } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { announceService } from '../api/service-file.ts'
import type { Context } from '../context.ts'
import { Fault, messageOf } from '../domain/problem.ts'
import { Access } from './access.ts'
import { ChangeFeed } from './change-feed.ts'
import type { Parts } from './handler.ts'
import { createRouter } from './router.ts'

/** How long requests under way may take to finish once the service stops. */
const GRACE_MS = 5000
const IDLE_CHECK_MS = 20
const REQUEST_TIMEOUT_MS = 30_000
/** Longer than a reverse proxy's usual minute, so that it never sends into a connection that is being closed. */
const KEEP_ALIVE_MS = 65_000
const LOOPBACK_OF: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' }

export interface RunningServer {
  url: string
  token: string
  /** Takes no more connections, and lets requests under way finish. */
  close(): Promise<void>
}

export async function startServer(
  context: Context,
  parts: Parts,
  port = context.config().server.port,
): Promise<RunningServer> {
  await using running = new AsyncDisposableStack()
  const { stateDir, server: settings } = context.config()
  const served = { ...context, ...parts }
  const access = new Access(context)
  const feed = new ChangeFeed(served)
  // The libraries of other parts rely on the real `Request` and `Response`.
  const listener = getRequestListener(createRouter(served, access, feed).fetch, { overrideGlobalObjects: false })
  const timeouts = { requestTimeout: REQUEST_TIMEOUT_MS, keepAliveTimeout: KEEP_ALIVE_MS }
  const server = createServer(timeouts, (incoming, outgoing) => void listener(incoming, outgoing))
  running.defer(() => drain(server))
  running.defer(() => feed.close())
  const url = await listen(server, settings.host, port)
  running.defer(announceService(stateDir, url))

  const started = running.move()
  return { url, token: access.token, close: () => started.disposeAsync() }
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening')
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EADDRINUSE'
      ? new Fault(`Port ${port} on ${host} is in use`, 'Stop what is using it, or set another server.port')
      : new Fault(`Cannot listen on ${host}, port ${port}: ${messageOf(error)}`, 'Correct server.host and server.port')
  }
  const reachable = LOOPBACK_OF[host] ?? host
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`
}

async function drain(server: Server): Promise<void> {
  const idle = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS)
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS)
  await new Promise((resolve) => server.close(resolve))
  clearInterval(idle)
  clearTimeout(deadline)
}
