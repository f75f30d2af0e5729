import { generateKeyPairSync } from 'node:crypto'
import { createServer } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { createEmulator } from 'emulate'
import { expect, onTestFinished, test } from 'vitest'
import { startInstance } from '../../src/sources/conformance/instance.ts'
import { MemoryHost } from '../../src/sources/conformance/memory-host.ts'
import kind from '../../src/sources/github/source.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { DELIVERIES, pollingFor, SECRET } from './rig.ts'

const privateKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs1',
  format: 'pem',
})

async function freePort(): Promise<number> {
  const probe = createServer()
  const port = await listenLocally(probe)
  await closeServer(probe)
  return port
}

test.each(DELIVERIES)(
  "an App hears a mention by %s and answers it once, on someone else's imitation of GitHub",
  async (delivery) => {
    const listener = getRequestListener((request) => instance.source.webhook!(request), {
      overrideGlobalObjects: false,
    })
    const hooks = createServer((request, response) => void listener(request, response))
    const hookUrl = `http://127.0.0.1:${await listenLocally(hooks)}`
    const app = {
      app_id: 7,
      slug: 'robot',
      name: 'Robot',
      private_key: privateKey,
      permissions: { contents: 'write', issues: 'write', pull_requests: 'write' },
      events: ['issues', 'issue_comment'],
      installations: [{ installation_id: 70, account: 'alice' }],
      ...(delivery === 'webhook' && { webhook_url: hookUrl, webhook_secret: SECRET }),
    }
    const port = await freePort()
    const apiUrl = `http://127.0.0.1:${port}`
    // emulate makes an App's account only on its first write, where GitHub has it from the start.
    const users = [{ login: 'alice' }, { login: 'robot[bot]' }]
    const github = { users, repos: [{ owner: 'alice', name: 'widgets' }], apps: [app] }
    const seed = { tokens: { 'token-of-alice': { login: 'alice', scopes: ['repo'] } }, github }
    const emulator = await createEmulator({ service: 'github', port, baseUrl: apiUrl, seed })
    const asAlice = async (path: string, body?: object) => {
      const init = {
        method: body ? 'POST' : 'GET',
        headers: { authorization: 'Bearer token-of-alice' },
        body: JSON.stringify(body),
      }
      return (await fetch(`${apiUrl}/repos/alice/widgets/${path}`, init)).json()
    }

    const host = new MemoryHost({ secrets: { KEY: privateKey.toString(), SECRET } })
    const options = {
      repositories: ['alice/widgets'],
      apiUrl,
      webhookSecretEnv: 'SECRET',
      polling: pollingFor(delivery),
    }
    const instance = startInstance(kind, { ...options, app: { id: 7, privateKeyEnv: 'KEY' } }, host)
    onTestFinished(async () => {
      await instance.stop()
      await Promise.all([emulator.close(), closeServer(hooks)])
    })
    await expect.poll(() => host.position('repository:alice/widgets')).toBeDefined()

    await asAlice('issues', { title: 'Bug', body: 'It crashes' })
    await asAlice('issues/1/comments', { body: '@robot fix it' })
    await expect
      .poll(() => host.events)
      .toMatchObject([{ text: '@robot fix it', actor: { name: 'alice' }, subject: { text: 'It crashes' } }])

    const content = { type: 'message', text: 'Fixed' } as const
    const write = { key: 'wr-1', thread: 'alice/widgets#1', address: {}, content, createdAt: Date.now() }
    for (const doubtful of [false, true]) await instance.source.write({ ...write, doubtful })
    expect(await asAlice('issues/1/comments')).toMatchObject([{}, { user: { login: 'robot[bot]' } }])
  },
)
