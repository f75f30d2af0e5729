import assert from 'node:assert/strict'
import { startModel } from '../src/standins/model/server.ts'
import { pause } from '../src/support/backoff.ts'
import { timeToEffect } from './harness/effect-start.ts'
import { scratchFolder } from './harness/folders.ts'
import { whileSubmitting } from './harness/load.ts'
import { median, samples } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { startService, TIMED_INBOX } from './harness/service.ts'
import { INFERRING_POLICY, slowAssessor } from './harness/slow-assessor.ts'
import { numbered, request } from './harness/traffic.ts'

const REQUESTS = 60
const FLOODED_THREADS = 100
const MOST_EVENTS = 1_000_000
const BETWEEN_REQUESTS_MS = 30
/** No person notices less. */
const NO_DELAY_MS = 100

/** An allowed person's requests to their receipts, before a flood and during it. */
async function underFlood(what: string, admitted: boolean): Promise<Row> {
  await using parts = new AsyncDisposableStack()
  const model = parts.adopt(await startModel(slowAssessor), (each) => each.close())
  const service = parts.use(
    await startService(parts.use(scratchFolder()).path, {
      model: { baseUrl: model.url, apiKeyEnv: null },
      sources: TIMED_INBOX,
      ...(admitted && { policy: INFERRING_POLICY }),
    }),
  )
  const requests = (name: string) =>
    samples(REQUESTS, async (n) => {
      await pause(BETWEEN_REQUESTS_MS)
      return timeToEffect(service, request(`${name}-${n}`, `${name}-${n}`, n))
    })
  const flood = numbered(MOST_EVENTS, (n) => ({
    ...request(`flood-${n}`, `talk-${n % FLOODED_THREADS}`, n),
    actor: { id: 'mallory' },
  }))
  const calm = await requests('calm')
  const { result, stored } = await whileSubmitting(service.port, flood, {}, () => requests('flooded'))

  assert.equal(service.count('tickets'), 2 * REQUESTS)
  assert.equal(service.count('triggers'), 2 * REQUESTS + stored)
  assert.equal(model.requests.length > 0, admitted, 'Whether the flood reached the model')
  const baseline = { name: 'no flood', figure: median(calm) }
  return { what, unit: 'ms', figure: median(result), baseline, target: { addsUnder: NO_DELAY_MS } }
}

export default async function flood(): Promise<Row[]> {
  return [
    await underFlood("A request to its receipt, in an unlisted sender's flood", false),
    await underFlood('The same, with the flood admitted to Eval', true),
  ]
}
