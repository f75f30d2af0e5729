import { readFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import { join } from 'node:path'
import { TLSSocket } from 'node:tls'
import { generateCa } from '@anthropic-ai/sandbox-runtime'
import { createMitmCA, disposeMitmCA } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js'
import { secureContextFor } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { dshRuntime } from '../../src/executor/agent/dsh-runtime.ts'
import { Mirror } from '../../src/executor/git/mirror.ts'
import { installDsh } from '../../src/setup/dsh.ts'
import { createRepository } from '../support/repository.ts'
import { plant, serve, temporaryFolder } from './rig.ts'

const HOST = 'inside.invalid'

/** Puts this process behind a proxy that itself answers for HOST, under an authority that only `trustedBy` names. */
async function goBehindProxy(trustedBy: string, answer: RequestListener) {
  const { certPem, keyPem } = generateCa()
  const ca = createMitmCA({ caCertPem: certPem, caKeyPem: keyPem })
  onTestFinished(() => disposeMitmCA(ca))
  const proxy = await serve(answer)
  const inside = createServer(answer)
  proxy.server.on('connect', (_request, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
    inside.emit('connection', new TLSSocket(socket, { isServer: true, secureContext: secureContextFor(ca, HOST) }))
  })
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const name of Object.keys(process.env))
    if (/proxy$|_CA_?(CERTS|INFO)$|^SSL_CERT/i.test(name)) vi.stubEnv(name, undefined)
  vi.stubEnv('HTTP_PROXY', proxy.url)
  vi.stubEnv('HTTPS_PROXY', proxy.url)
  vi.stubEnv(trustedBy, plant(join(temporaryFolder(), 'ca.pem'), certPem))
}

test.for(['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'GIT_SSL_CAINFO'])(
  "the host's git goes through the proxy, but not to this machine, and trusts %s",
  async (variable) => {
    const repository = createRepository()
    repository.git('update-server-info')
    const files: RequestListener = (request, response) => {
      const path = join(repository.path, '.git', new URL(request.url, 'http://any.invalid').pathname)
      try {
        response.end(readFileSync(path))
      } catch {
        response.writeHead(404).end()
      }
    }
    const proxied = new Set()
    await goBehindProxy(variable, (request, response) => (proxied.add(request.headers.host), files(request, response)))

    for (const url of [`https://${HOST}/`, `http://${HOST}/`, (await serve(files)).url]) {
      const mirror = new Mirror(
        join(temporaryFolder(), 'main.git'),
        async () => ({ url }),
        new AbortController().signal,
      )
      expect((await mirror.fetch()).commit).toBe(repository.git('rev-parse', 'HEAD'))
    }
    expect([...proxied]).toEqual([HOST])
  },
)

test("set-up's npm asks the configured registry through the proxy, and trusts SSL_CERT_FILE", async () => {
  const asked = []
  await goBehindProxy('SSL_CERT_FILE', ({ headers, url }, response) => {
    asked.push(headers.host + url)
    response.writeHead(404).end()
  })
  const folder = temporaryFolder()
  for (const name of Object.keys(process.env)) if (/^npm_config_/i.test(name)) vi.stubEnv(name, undefined)
  const settings = [`registry=https://${HOST}/npm/`, `cache=${folder}/npm`, 'fetch-retries=0', 'update-notifier=false']
  vi.stubEnv('npm_config_userconfig', plant(join(folder, 'npmrc'), settings.join('\n')))
  vi.stubEnv('npm_config_globalconfig', plant(join(folder, 'global'), ''))

  await expect(installDsh(dshRuntime(folder), () => {})).rejects.toThrow('404')

  expect(asked).not.toEqual([])
  expect(asked.filter((each) => !each.startsWith(`${HOST}/npm/`))).toEqual([])
})
