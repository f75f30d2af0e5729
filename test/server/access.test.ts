import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { routes } from '../../src/api/routes.ts'
import { Access } from '../../src/server/access.ts'
import { rawRequest, startInbox } from './rig.ts'

const signIn = (url: string, token: string, headers = {}) =>
  fetch(`${url}/api/sign-in`, { method: 'POST', headers, body: JSON.stringify({ token }) })

it('only health, webhooks and signing in or out answer without the token', async () => {
  const { url, token } = await startInbox()
  for (const authorization of ['', 'Bearer wrong', `Bearer ${token}x`, `Basic ${token}`]) {
    const open = []
    for (const name of [...Object.keys(routes), 'GET /api/no-such-route']) {
      const [method, path] = name.split(' ')
      const { status } = await rawRequest(url, path.replace(/\{\w+\}/g, 'local'), { authorization }, method)
      if (status !== 401) open.push(name)
    }
    expect(open).toEqual(['GET /healthz', 'POST /hooks/{source}', 'POST /api/sign-in', 'POST /api/sign-out'])
  }
})

it('generates a private token once, conceals it, and prefers SUPERAGENT_TOKEN', async () => {
  const first = await startInbox()
  const file = join(first.folder, 'state/token')
  expect(readFileSync(file, 'utf8').trim()).toBe(first.token)
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(first.context.secrets.mask(`is ${first.token}`)).toBe('is [secret]')
  await first.stop()

  const second = await startInbox({}, { folder: first.folder })
  expect(second.token).toBe(first.token)
  await second.stop()

  const { url } = await startInbox({}, { folder: first.folder, env: { SUPERAGENT_TOKEN: 'chosen-by-hand' } })
  expect((await rawRequest(url, '/api/status', { authorization: 'bearer chosen-by-hand' })).status).toBe(200)
  expect((await rawRequest(url, '/api/status', { authorization: `Bearer ${first.token}` })).status).toBe(401)
})

it('trades the token for a cookie that scripts cannot read and other sites cannot use', async () => {
  const { url, token } = await startInbox()
  const wrong = await signIn(url, 'wrong')
  expect([wrong.status, wrong.headers.getSetCookie()]).toEqual([401, []])

  const [set] = (await signIn(url, token)).headers.getSetCookie()
  expect(set).toMatch(/; HttpOnly; SameSite=Strict$/)
  expect(set).not.toContain(token)
  const [cookie] = set.split(';')
  const pause = async (headers) => (await rawRequest(url, '/api/pause', headers, 'POST')).status
  expect(await pause({ cookie: `other=1; ${cookie}`, origin: url })).toBe(200)
  expect(await pause({ cookie: `${cookie}0`, origin: url })).toBe(401)
  for (const origin of ['http://127.0.0.1:1', 'https://elsewhere.test', 'null']) {
    expect(await pause({ cookie, origin })).toBe(403)
  }
  const out = await fetch(`${url}/api/sign-out`, { method: 'POST' })
  expect(out.headers.getSetCookie()[0]).toContain('Max-Age=0')
})

it('refuses a foreign Host, also with the token, and honours publicUrl', async () => {
  const { url, token } = await startInbox({ server: { port: 0, publicUrl: 'https://agent.example.test' } })
  const status = async (headers, path = '/api/status') =>
    (await rawRequest(url, path, { authorization: `Bearer ${token}`, ...headers })).status
  for (const host of ['elsewhere.test', 'localhost.elsewhere.test', '127.0.0.1.elsewhere.test', '192.0.2.1']) {
    expect([await status({ host }), await status({ host }, '/')]).toEqual([403, 403])
  }
  for (const host of ['localhost:8000', '[::1]:3090', 'Agent.example.test']) expect(await status({ host })).toBe(200)
  expect(await status({ origin: 'https://agent.example.test' })).toBe(200)
  const secure = await signIn(url, token, { origin: 'https://agent.example.test' })
  expect(secure.headers.getSetCookie()[0]).toContain('; Secure')
})

it('bound beyond loopback, answers under any address and still under no foreign name', async () => {
  const { context } = await startInbox()
  const access = new Access({ ...context, config: () => ({ ...context.config(), server: { host: '0.0.0.0' } }) })
  expect(() => access.checkSite({ host: '192.0.2.1:3090', origin: 'http://192.0.2.1:3090' })).not.toThrow()
  expect(() => access.checkSite({ host: 'elsewhere.test:3090' })).toThrow('server.publicUrl')
})
