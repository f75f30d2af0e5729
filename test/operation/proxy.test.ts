import dns from 'node:dns'
import { writeFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { createMitmCA, generateCa } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js'
import { secureContextFor } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js'
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest'
import { startGitHub } from '../../src/standins/github/github.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { useProxy } from '../../src/support/proxy.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { startInbox } from '../server/rig.ts'
import { scratchFolder } from '../support/service.ts'

// Every name is this machine, so that no request leaves it whichever way it goes.
beforeEach(() => {
  const { lookup } = dns
  const spy = vi.spyOn(dns, 'lookup').mockImplementation((_name, ...rest) => lookup('127.0.0.1', ...rest))
  return () => spy.mockRestore()
})

async function listen(server): Promise<number> {
  onTestFinished(() => closeServer(server))
  return listenLocally(server)
}

/** Forwards and tunnels to the same port on this machine, and notes each host with the credentials given. */
async function startProxy() {
  const seen = []
  const note = (target: string, { headers }) => {
    const { hostname, port } = new URL(target)
    seen.push([hostname, atob(headers['proxy-authorization']?.slice(6) ?? '')].join(' ').trim())
    return { host: '127.0.0.1', port: Number(port) }
  }
  const server = http.createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming
    const { pathname, search } = new URL(url)
    const onward = http.request(
      { ...note(url, incoming), path: pathname + search, method, headers, agent: false },
      (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    )
    pipeline(incoming, onward).catch(() => outgoing.destroy())
  })
  server.on('connect', (incoming, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    onTestFinished(() => void socket.destroy())
    pipeline(socket, connect(note(`http://${incoming.url}`, incoming)), socket).catch(() => {})
  })
  return { seen, address: `127.0.0.1:${await listen(server)}` }
}

const byFetch = async (url: string) => (await fetch(url)).text()
const byAgent = (url: string) =>
  new Promise((resolve, reject) => {
    const { get } = url.startsWith('https') ? https : http
    get(url, (answer) => resolve(text(answer))).on('error', reject)
  })

it.for([byFetch, byAgent])('%o goes through the proxy and trusts an extra certificate', async (get) => {
  const { certPem, keyPem } = generateCa({ cn: 'A test' })
  const authority = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem })
  const answer = (_, outgoing) => outgoing.end('hello')
  const SNICallback = (name, done) => done(null, secureContextFor(authority, name))
  const secure = `https://secure.test:${await listen(https.createServer({ SNICallback }, answer))}`
  const port = await listen(http.createServer(answer))
  const { seen, address } = await startProxy()
  await expect(get(secure)).rejects.toSatisfy((error) => /certificate/.test((error.cause ?? error).message))

  const SSL_CERT_FILE = join(scratchFolder(), 'extra.pem')
  writeFileSync(SSL_CERT_FILE, certPem)
  const env = { http_proxy: address, HTTPS_PROXY: `http://me:word@${address}`, NO_PROXY: 'a.test, .inside.test' }
  onTestFinished(useProxy({ ...env, SSL_CERT_FILE }))
  const plain = ['plain.test', 'git.inside.test', 'localhost', '127.0.0.1'].map((host) => `http://${host}:${port}`)
  for (const url of [secure, ...plain]) expect(await get(url)).toBe('hello')
  expect(seen).toEqual(['secure.test me:word', 'plain.test'])
})

it('names a variable that cannot be used, without its password', () => {
  expect(() => useProxy({ HTTPS_PROXY: 'socks5://me:word@proxy.test:1080' })).toThrow(
    /^HTTPS_PROXY is not the address of an HTTP proxy$/,
  )
  expect(() => useProxy({ SSL_CERT_FILE: join(scratchFolder(), 'none.pem') })).toThrow('SSL_CERT_FILE')
})

it("the service reaches GitHub, the model and the operator's webhook through the proxy", async () => {
  const { seen, address } = await startProxy()
  const [github, model] = [await startGitHub(), await startModel(assessing())]
  onTestFinished(() => Promise.all([github.close(), model.close()]))
  github.createRepository('acme/widgets', { files: { 'a.js': '' } })
  const hook = await listen(http.createServer((_, outgoing) => outgoing.end()))
  const entry = github.sourceEntry('acme/widgets')
  const service = await startInbox(
    {
      model: { baseUrl: model.url.replace('127.0.0.1', 'model.test'), apiKeyEnv: null },
      sources: { local: { kind: 'inbox' }, hub: { ...entry, apiUrl: entry.apiUrl.replace('127.0.0.1', 'hub.test') } },
      policy: { rules: [{ id: 'typos', instruction: 'Fix a typo.' }], sources: { local: { allowed: ['alice'] } } },
      notify: { webhookUrlEnv: 'HOOK' },
    },
    { env: { HTTP_PROXY: address, GITHUB_TOKEN: github.token, HOOK: `http://hook.test:${hook}` } },
  )
  await service.send('alice', 'Nice day', { addressed: false })
  service.context.problems.raise('test', 'It broke', 'Mend it')
  await expect.poll(() => new Set(seen)).toEqual(new Set(['hub.test', 'model.test', 'hook.test']))
  await expect.poll(async () => (await service.get('/api/decisions')).items).toMatchObject([{ reason: 'As scripted.' }])
})
