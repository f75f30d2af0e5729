import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { connect } from 'node:net'
import type { Duplex } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { TLSSocket } from 'node:tls'
import { messageOf } from '../../../domain/problem.ts'
import { hostAndPort } from '../network.ts'
import type { Authority } from './authority.ts'
import type { DownloadCache } from './download-cache.ts'
import type { BrokerSettings } from './protocol.ts'

/** Archives whose name holds their version. Registries never replace these. */
const IMMUTABLE = /\d[^/]*(\.tgz|\.whl|\.tar\.gz|\.crate|\/download)$/
/** `npm audit`, and the fetch of a cargo index that is a git repository. */
const READS_BY_POST = /\/(-\/npm\/v1\/security\/[\w/]+|git-upload-pack)$/
const SENT_HEADERS = ['accept', 'content-type', 'content-encoding', 'if-none-match', 'user-agent']
const RETURNED_HEADERS = ['content-type', 'etag', 'last-modified', 'cache-control', 'retry-after']

interface Parts extends Pick<BrokerSettings, 'registries' | 'credentials'> {
  authority: Authority
  cache: DownloadCache
}

function authorizationFor(url: URL, credentials: Parts['credentials']): Record<string, string> {
  // A server that decodes the path first would take this out of the registry's folder.
  if (/(^|[/\\])\.\.([/\\;]|$)/.test(decodeURIComponent(url.pathname))) return {}
  const token = credentials.find((each) => url.href.startsWith(new URL(each.url).href.replace(/\/?$/, '/')))?.token
  if (token === undefined) return {}
  return { authorization: token.includes(':') ? `Basic ${Buffer.from(token).toString('base64')}` : `Bearer ${token}` }
}

function only(names: string[], valueOf: (name: string) => unknown): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, valueOf(name)]).filter(([, value]) => typeof value === 'string'))
}

async function relay(url: URL, request: IncomingMessage, response: ServerResponse, parts: Parts): Promise<void> {
  const { method = 'GET' } = request
  const readsByPost = method === 'POST' && READS_BY_POST.test(url.pathname)
  if (method !== 'GET' && method !== 'HEAD' && !readsByPost) {
    response.writeHead(405).end('A worker may only read from a package registry\n')
    return
  }
  const cacheable = method === 'GET' && url.search === '' && IMMUTABLE.test(url.pathname)
  const kept = cacheable ? await parts.cache.find(url.href) : undefined
  if (kept) {
    response.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': (await kept.stat()).size })
    return pipeline(kept.createReadStream(), response)
  }
  // What is kept was asked for by its address alone, so no worker has had a say in it.
  const headers = cacheable ? { 'accept-encoding': 'identity' } : only(SENT_HEADERS, (name) => request.headers[name])
  const upstream = await fetch(url, {
    method,
    headers: { ...headers, ...authorizationFor(url, parts.credentials) },
    ...(readsByPost && { body: request, duplex: 'half' }),
  })
  response.writeHead(
    upstream.status,
    only(RETURNED_HEADERS, (name) => upstream.headers.get(name)),
  )
  if (!upstream.body) return void response.end()
  await pipeline(
    cacheable && upstream.status === 200 ? parts.cache.keep(url.href, upstream.body) : upstream.body,
    response,
  )
}

/**
 * Answers for the package registries under their own addresses, so that lockfiles stay as they would be outside.
 * The library's proxy sends here what has passed the job's allow list and is bound for a registry's host.
 */
export async function startRegistryProxy(socketPath: string, parts: Parts): Promise<void> {
  const registries = new Map(parts.registries.map((origin) => [hostAndPort(new URL(origin)), new URL(origin)]))
  const tunnelled = new WeakMap<Duplex, URL>()

  const server = createServer((request, response) => {
    const origin = tunnelled.get(request.socket)?.origin
    const url = URL.parse(request.url ?? '', origin)
    if (!url || (origin !== undefined && url.origin !== origin)) return void response.writeHead(400).end()
    relay(url, request, response, parts).catch((error) => {
      if (response.headersSent) response.destroy()
      else response.writeHead(502).end(`${url.origin}: ${messageOf((error as Error).cause ?? error)}\n`)
    })
  })

  server.on('connect', ({ url = '' }: IncomingMessage, socket: Duplex) => {
    socket.on('error', () => socket.destroy())
    const established = () => socket.write('HTTP/1.1 200 Connection Established\r\n\r\n')
    const registry = registries.get(url)
    if (registry) {
      established()
      const secure = { isServer: true, ALPNProtocols: ['http/1.1'] }
      const inner =
        registry.protocol === 'https:'
          ? new TLSSocket(socket, { ...secure, secureContext: parts.authority.contextFor(registry.hostname) })
          : socket
      tunnelled.set(inner, registry)
      server.emit('connection', inner)
      return
    }
    // Another allowed port of a registry's host.
    const colon = url.lastIndexOf(':')
    const other = connect({ host: url.slice(0, colon), port: Number(url.slice(colon + 1)), noDelay: true }, established)
    pipeline(socket, other, socket).catch(() => socket.destroy())
  })

  await once(server.listen(socketPath), 'listening')
}
