import assert from 'node:assert/strict'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { type IncomingMessage, request as httpRequest } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { say } from '../src/standins/model/script.ts'
import { startModel } from '../src/standins/model/server.ts'
import { pause } from '../src/support/backoff.ts'
import { scratchFolder } from './harness/folders.ts'
import { whileSubmitting } from './harness/load.ts'
import { clock, inTurns, median, quantile, until } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { seed } from './harness/seeder.ts'
import { HELD_WORKER, startService } from './harness/service.ts'
import { mix, request, textNumbered } from './harness/traffic.ts'

const TICKETS = 200
const TURNS = { warmUp: 50, rounds: 300 }
const MOST_EVENTS = 1_000_000
const ANSWER = 'Done.'
/** About 60 KB, as a worker's conversation is after a few steps. */
const BODY = JSON.stringify({
  model: 'any',
  stream: true,
  messages: Array.from({ length: 250 }, (_, n) => ({ role: 'user', content: textNumbered(n) })),
})

async function timeToFirstToken({ url, token }: { url: string; token: string }): Promise<number> {
  await pause(2)
  const started = clock()
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const sent = httpRequest(`${url}/chat/completions`, { method: 'POST', headers }).end(BODY)
  const [response] = (await once(sent, 'response')) as [IncomingMessage]
  await once(response, 'readable')
  const ms = clock() - started
  assert.match(await text(response), /data: \[DONE\]/)
  return ms
}

export default async function gateway(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const folder = parts.use(scratchFolder()).path
  const threads = await seed(folder, (seeder) => seeder.waitingTickets(TICKETS))
  let asked = 0
  const model = await startModel(() => {
    asked++
    model.requests.length = 0
    return { ...say(ANSWER), usage: { input: 100, cached: 0, output: 1 } }
  })
  parts.defer(() => model.close())
  const accessFile = join(folder, 'access.json')
  const service = parts.use(
    await startService(folder, {
      model: { baseUrl: model.url, apiKeyEnv: null },
      executor: { ...HELD_WORKER, agent: { ...HELD_WORKER.agent, env: { ACCESS_FILE: accessFile } } },
    }),
  )
  await service.api.submit(request('held', 'held', 0))
  await until('the agent has its turn', () => existsSync(accessFile))
  const access = JSON.parse(readFileSync(accessFile, 'utf8'))

  const measure = () =>
    inTurns(TURNS, {
      through: () => timeToFirstToken(access),
      direct: () => timeToFirstToken({ url: model.url, token: 'none' }),
    })
  const idle = await measure()
  const steady = await whileSubmitting(service.port, mix('steady', MOST_EVENTS, threads), { perSecond: 1000 }, measure)
  const flatOut = await whileSubmitting(service.port, mix('flat-out', MOST_EVENTS, threads), {}, measure)

  await service.effectsDone()
  service.verify(1 + steady.stored + flatOut.stored, TICKETS)
  const metered = 3 * (TURNS.warmUp + TURNS.rounds)
  assert.equal(asked, 2 * metered)
  assert.equal(service.count(`usage where owner like 't-%' group by owner having sum(output) = ${metered}`) > 0, true)

  const row = (what: string, { through, direct }: typeof idle, of = median): Row => ({
    what,
    unit: 'ms',
    figure: of(through),
    baseline: { name: 'direct', figure: of(direct) },
    target: { addsUnder: 5 },
  })
  return [
    row('First token through the gateway, idle, median', idle),
    row('The same, at 1,000 events a second', steady.result),
    row('The same, at 1,000 events a second, 95th percentile', steady.result, (values) => quantile(values, 0.95)),
    row('The same, with intake saturated, median', flatOut.result),
  ]
}
