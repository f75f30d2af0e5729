import { globSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readState } from '../../src/executor/directory/folder.ts'
import { bash, scenes, steps } from '../../src/standins/model/script.ts'
import { serve } from '../runtime/rig.ts'
import { report, startTeam } from './team.ts'

async function startServer() {
  const { port } = await serve((_request, response) => response.end('served'))
  return `127.0.0.1:${port}`
}

/** By way of the proxy, which programs otherwise leave out for localhost. */
const download = (host: string, flags = '') => `curl -sS --noproxy '' ${flags} http://${host}/`
const refusalOf = (host: string) => `${host} is not in \`executor.network.allow\``

test('a refused host shows on the Ticket once, and the worker can tell why', async () => {
  const [forPrepare, forWorker] = [await startServer(), await startServer()]
  const prepare = download(forPrepare, '--fail')
  const team = await startTeam(
    steps(
      bash(`${download(forWorker)}; ${download(forWorker, '--proxytunnel')}`),
      bash('until [ -s "$SUPERAGENT_REFUSED_HOSTS" ]; do sleep 0.01; done; cat "$SUPERAGENT_REFUSED_HOSTS"'),
      report('ready'),
    ),
    { settings: { executor: { prepare } } },
  )
  const ticket = await team.ask('go')
  await ticket.until({ needs: 'undelivered' })
  expect(await ticket.refusals()).toEqual([refusalOf(forPrepare)])

  await team.reconfigure({ executor: { prepare, network: { allow: [forPrepare] } } })
  await team.service.post(`/api/tickets/${ticket.id}/retry`)
  await ticket.ended()

  expect(await ticket.refusals()).toEqual([refusalOf(forPrepare), refusalOf(forWorker)])
  expect(team.results()[0]).toMatch(/allow ?list.*403/s)
  expect(team.results()[1].trim()).toBe(forWorker)
})

test("a Ticket shows twenty refused hosts over all its Assignments, a spare worker's too", async () => {
  const hosts = await Promise.all(Array.from({ length: 22 }, startServer))
  const tryAll = (some: string[]) => [bash(some.map((host) => download(host)).join('; ')), report('ready')]
  const script = scenes([
    { when: 'try them all', steps: tryAll(hosts.slice(1)) },
    { when: 'try two', steps: tryAll(hosts.slice(0, 2)) },
  ])
  const team = await startTeam(script, { settings: { executor: { spare: true } } })
  const spares = () => globSync(join(team.service.folder, 'state/tickets/spare-*'))
  await expect.poll(() => spares().some((root) => readState({ root })?.checkout)).toBe(true)
  const ticket = await team.ask('try two')
  await ticket.ended()
  await team.send('try them all')
  await ticket.ended(2)
  expect(await ticket.refusals()).toEqual(hosts.slice(0, 20).map(refusalOf))
})
