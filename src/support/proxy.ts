import { readFileSync } from 'node:fs'
import http from 'node:http'
import tls from 'node:tls'
import { Fault, messageOf } from '../domain/problem.ts'

/** A proxy elsewhere cannot reach this machine's own ports, where the service and a local model are. */
const LOOPBACK = 'localhost,127.0.0.1,[::1],::1'
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g

/**
 * Makes `fetch` and Node's global agents honour HTTP_PROXY, HTTPS_PROXY and NO_PROXY, and trust the certificates in
 * SSL_CERT_FILE. Node reads NODE_EXTRA_CA_CERTS by itself. Returns the way to undo it.
 */
export function useProxy(env: NodeJS.ProcessEnv = process.env): () => void {
  using changes = new DisposableStack()
  if (env.SSL_CERT_FILE) changes.defer(trust(env.SSL_CERT_FILE))
  const [http_proxy, https_proxy] = [proxyUrl(env, 'HTTP_PROXY'), proxyUrl(env, 'HTTPS_PROXY')]
  if (http_proxy || https_proxy) {
    if (!('setGlobalProxyFromEnv' in http)) {
      throw new Fault(`Node ${process.version} cannot be given a proxy`, 'Use Node 24.14 or later')
    }
    const exempt = (variable(env, 'NO_PROXY') ?? '').split(/[\s,]+/).filter(Boolean)
    const no_proxy = [...exempt, LOOPBACK].join()
    if (!exempt.includes('*')) changes.defer(http.setGlobalProxyFromEnv({ http_proxy, https_proxy, no_proxy }))
  }
  const made = changes.move()
  return () => made.dispose()
}

function variable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name.toLowerCase()] || env[name] || undefined
}

/** As with curl, a bare `host:port` is an HTTP proxy. The value may hold a password, so no message repeats it. */
function proxyUrl(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = variable(env, name)
  if (value === undefined) return undefined
  const url = URL.parse(value.includes('://') ? value : `http://${value}`)
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url.href
  throw new Fault(`${name} is not the address of an HTTP proxy`, `Set ${name} to one such as http://proxy.example:3128`)
}

export function certificatesIn(file: string): string[] {
  return readFileSync(file, 'utf8').match(CERTIFICATE) ?? []
}

function trust(file: string): () => void {
  const before = tls.getCACertificates()
  try {
    tls.setDefaultCACertificates([...before, ...certificatesIn(file)])
  } catch (error) {
    throw new Fault(
      `SSL_CERT_FILE cannot be used: ${messageOf(error)}`,
      'Point it at a file of PEM certificates, or unset it',
    )
  }
  return () => tls.setDefaultCACertificates(before)
}
