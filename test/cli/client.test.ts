import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Client } from '../../src/cli/client.ts'
import { Exit } from '../../src/cli/exit.ts'
import { Fault } from '../../src/domain/problem.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { runCli, startCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener)
  onTestFinished(() => closeServer(server))
  return `http://127.0.0.1:${await listenLocally(server)}`
}

test("a killed service's file leads nowhere, even once its process id and port are another program's", async () => {
  const heard = []
  const url = await serve((request, response) => {
    heard.push(request.headers.authorization)
    response.end('{}')
  })
  const [killed, copied] = [scratchFolder(), scratchFolder()]
  await (await startCli(writeConfig(killed, {}))).kill()
  writeConfig(copied, {})
  mkdirSync(join(copied, 'state'))
  for (const cwd of [killed, copied]) {
    writeFileSync(join(cwd, 'state/service.json'), JSON.stringify({ url, pid: process.pid }))
    expect(await runCli(['pause'], { cwd })).toMatchObject({ code: 3 })
  }
  expect(heard).toEqual([])
})

test.for(['policy: [unclosed', 'sever: { port: 1 }'])(
  'a service can be paused while its file says %s',
  async (slip) => {
    const cwd = scratchFolder()
    const configFile = writeConfig(cwd, {})
    const service = await startCli(configFile)
    appendFileSync(configFile, `\n${slip}\n`)
    expect(await runCli(['pause'], { cwd })).toMatchObject({ code: 0 })
    expect(await service.get('/api/status')).toMatchObject({ paused: true })

    await service.kill()
    expect((await runCli(['pause'], { cwd })).stderr).toMatch(/superagent\.yaml:\d+/)
  },
)

test.for<[string, RequestListener]>([
  ['its answer', () => {}],
  ['the end of its answer', (_, response) => response.write('{')],
])('a service that is slow with %s is not taken for one that is gone', async ([, listener]) => {
  const client = new Client({ url: await serve(listener), token: 'token' })
  const error = await client.call('POST /api/pause', { signal: AbortSignal.timeout(200) }).catch((error) => error)
  expect(error).not.toBeInstanceOf(Exit)
  expect(error).toMatchObject({
    message: expect.stringContaining('in time'),
    fix: expect.stringContaining('may still'),
  })
})

test('a busy service has not refused the request', async () => {
  const error = { code: 'rate_limited', message: 'Too many replays' }
  const url = await serve((_, response) => response.writeHead(429).end(JSON.stringify({ error })))
  const answer = new Client({ url, token: 'token' }).call('POST /api/policy/replay')
  await expect(answer).rejects.toEqual(new Fault('The service is busy: Too many replays', 'Try again in a moment'))
})

test('a service that dies in the middle of its lines is said to be gone', async () => {
  const url = await serve((request, response) => response.write('{}\n', () => request.socket.destroy()))
  const lines = Array.fromAsync(new Client({ url, token: 'token' }).lines('POST /api/policy/replay', {}))
  await expect(lines).rejects.toMatchObject({ code: 3 })
})
