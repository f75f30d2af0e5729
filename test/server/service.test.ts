import { once } from 'node:events'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { getRequestListener } from '@hono/node-server'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { Hono } from 'hono'
import { expect, it, onTestFinished } from 'vitest'
import { routes } from '../../src/api/routes.ts'
import { findService } from '../../src/api/service-file.ts'
import { panel } from '../../src/server/panel.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { scratchFolder } from '../support/service.ts'
import { INBOX, rawRequest, startInbox } from './rig.ts'

/** Each server-sent list of changes, and a promise of the stream's end. */
async function listen(service) {
  const response = await service.request('GET', '/api/events')
  const lists = []
  async function read() {
    let text = ''
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) {
      const events = (text + piece).split('\n\n')
      text = events.pop()
      lists.push(...events.map((event) => JSON.parse(event.replace('data: ', ''))))
    }
  }
  const ended = read()
  await expect.poll(() => lists.flat()).toContainEqual({ type: 'all' })
  lists.length = 0
  return { lists, ended }
}

it('sends changes as they happen, a flood as `all`, and ends the stream at a stop', async () => {
  const service = await startInbox()
  const { lists, ended } = await listen(service)
  const id = await service.ask()
  await expect.poll(() => lists.flat()).toContainEqual({ type: 'ticket', id })
  await service.reconfigure({ ...INBOX, retentionDays: 7 })
  await expect.poll(() => lists.flat()).toContainEqual({ type: 'settings' })

  await service.context.store.transact(async (transaction) => {
    for (let index = 0; index < 1000; index++) transaction.changed({ type: 'thread', id: `local:${index}` })
  })
  await expect.poll(() => lists).toContainEqual([{ type: 'all' }])
  expect(lists.flat().length).toBeLessThan(100)
  await service.stop()
  await ended
})

it('says where it serves while it does, and finishes a request under way when it stops', async () => {
  const service = await startInbox()
  const stateDir = join(service.folder, 'state')
  expect(findService(stateDir)).toEqual({ url: service.url, pid: process.pid })

  const headers = { authorization: `Bearer ${service.token}`, expect: '100-continue' }
  const slow = request(`${service.url}/api/sources/local/events`, { method: 'POST', headers })
  await once(slow, 'continue')
  const stopped = service.stop()
  await expect.poll(() => existsSync(join(stateDir, 'service.json'))).toBe(false)
  slow.end(JSON.stringify({ id: 1, thread: 't', actor: { id: 'alice' }, text: 'Fix it' }))
  const [answer] = await once(slow, 'response')
  expect(await json(answer)).toMatchObject({ status: 'stored' })
  await stopped
  expect(findService(stateDir)).toBeUndefined()
})

it('names the fix for a port in use, and leaves the state folder free', async () => {
  const port = Number(new URL((await startInbox()).url).port)
  const folder = scratchFolder()
  await expect(startInbox({ server: { port } }, { folder })).rejects.toMatchObject({
    message: `Port ${port} on 127.0.0.1 is in use`,
    fix: expect.stringContaining('server.port'),
  })
  expect(await (await startInbox({}, { folder })).get('/healthz')).toEqual({ ok: true })
})

it('describes every route and the configuration, and gives metrics', async () => {
  const service = await startInbox()
  const id = await service.ask()
  const { paths, components } = await service.get('/api/openapi.json')
  const ajv = new Ajv2020({ strict: false, validateFormats: false })
  expect(Object.values(paths).flatMap((methods) => Object.keys(methods))).toHaveLength(Object.keys(routes).length)
  for (const path of ['/api/status', '/api/settings', '/api/decisions', '/api/tickets/{id}/timeline']) {
    const { schema } = paths[path].get.responses[200].content['application/json']
    const valid = ajv.compile({ ...schema, components })
    expect([valid(await service.get(path.replace('{id}', id))), valid({})], path).toEqual([true, false])
  }

  const valid = ajv.compile(await service.get('/api/config.schema.json'))
  const github = { kind: 'github', repositories: ['acme/widgets'] }
  expect(valid({ ...INBOX, sources: { github, own: { kind: './plugin.mjs', anything: 1 } } })).toBe(true)
  for (const wrong of [{ sources: { github: { ...github, token: 'x' } } }, { policy: { mode: 'on' } }, { port: 1 }]) {
    expect(valid(wrong)).toBe(false)
  }
  expect(await (await service.request('GET', '/metrics')).text()).toContain('superagent_open_tickets{stage="queued"} 1')
})

it("serves the panel's files under a strict policy, its page for any view, and nothing outside its folder", async () => {
  const folder = scratchFolder()
  mkdirSync(join(folder, 'panel/assets'), { recursive: true })
  const files = { 'panel/index.html': 'page', 'panel/assets/a-1.js': 'script', 'private.txt': 'private' }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  const app = new Hono().notFound(panel(join(folder, 'panel'))).onError((error, http) => http.text(error.code, 404))
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  const server = createServer((incoming, outgoing) => void listener(incoming, outgoing))
  const url = `http://127.0.0.1:${await listenLocally(server)}`
  onTestFinished(() => closeServer(server))

  for (const path of ['/', '/threads/hub%3Aacme%2Fwidgets.js%231', '/../private.txt', '/..%2Fprivate.txt']) {
    expect(await rawRequest(url, path, {})).toEqual({ status: 200, body: 'page' })
  }
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'self'")
  expect((await fetch(`${url}/assets/a-1.js`)).headers.get('cache-control')).toContain('immutable')
  const gone = await fetch(`${url}/assets/gone.js`)
  expect([gone.status, gone.headers.get('cache-control')]).toEqual([404, null])
})
