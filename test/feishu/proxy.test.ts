import { execFileSync } from 'node:child_process'
import http from 'node:http'
import net from 'node:net'
import tls from 'node:tls'
import { expect, onTestFinished, test } from 'vitest'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { NO_POLLING, openTenant } from './tenant.ts'

/** A key and a certificate for 127.0.0.1, in one text, trusted until the test ends. */
function trustedCertificate() {
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1'
  const pem = execFileSync('openssl', request.split(' '), { encoding: 'utf8', stdio: 'pipe' })
  const cert = pem.slice(pem.indexOf('-----BEGIN CERTIFICATE'))
  const trusted = tls.getCACertificates()
  tls.setDefaultCACertificates([cert])
  onTestFinished(() => tls.setDefaultCACertificates(trusted))
  return { key: pem, cert }
}

test('requests and the socket both go through the proxy that the environment names', async () => {
  const { start, feishu, team, alice, triggerOf } = await openTenant(NO_POLLING, { tls: trustedCertificate() })
  const tunnels = new Set()
  let refusing = false
  const proxy = http.createServer().on('connect', (_request, client) => {
    if (refusing) return client.destroy()
    const upstream = net.connect(Number(new URL(feishu.url).port), '127.0.0.1')
    tunnels.add(client)
    client.write('HTTP/1.1 200 OK\r\n\r\n')
    client.pipe(upstream).pipe(client)
    for (const end of [client, upstream]) end.on('error', () => {}).on('close', () => upstream.destroy())
  })
  const cut = () => {
    refusing = true
    for (const tunnel of tunnels) tunnel.destroy()
  }
  onTestFinished(http.setGlobalProxyFromEnv({ HTTPS_PROXY: `http://127.0.0.1:${await listenLocally(proxy)}` }))
  onTestFinished(() => {
    cut()
    return closeServer(proxy)
  })

  const source = await start()
  await triggerOf(team.say(alice, '@helper fix it'))
  cut()
  await expect.poll(() => feishu.socket.connected).toBe(false)
  await expect(source.members({ chat: team.id })).rejects.toThrow('cannot be reached')
})
