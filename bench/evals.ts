import assert from 'node:assert/strict'
import { startModel } from '../src/standins/model/server.ts'
import { scratchFolder } from './harness/folders.ts'
import { submitAll } from './harness/load.ts'
import { timed, until } from './harness/measure.ts'
import type { Row } from './harness/report.ts'
import { startService } from './harness/service.ts'
import { INFERRING_POLICY, slowAssessor } from './harness/slow-assessor.ts'
import { chatter, numbered } from './harness/traffic.ts'

const CANDIDATES = 64

async function secondsToDecide(orchestrator: { maxParallel?: number }): Promise<number> {
  await using parts = new AsyncDisposableStack()
  const model = parts.adopt(await startModel(slowAssessor), (each) => each.close())
  const settings = { model: { baseUrl: model.url, apiKeyEnv: null }, policy: INFERRING_POLICY, orchestrator }
  const service = parts.use(await startService(parts.use(scratchFolder()).path, settings))
  const candidates = numbered(CANDIDATES, (n) => chatter(`candidate-${n}`, `talk-${n}`, n))
  const ms = await timed(async () => {
    await submitAll(service.port, candidates)
    await until('every candidate has its Decision', () => service.count('decisions') === CANDIDATES, 20)
  })
  service.verify(CANDIDATES)
  assert.equal(service.count(`decisions where listing = 'ignore'`), CANDIDATES)
  assert.equal(model.requests.length, CANDIDATES)
  return ms / 1000
}

export default async function evals(): Promise<Row[]> {
  const perMinute = async (settings: { maxParallel?: number }) => (CANDIDATES * 60) / (await secondsToDecide(settings))
  return [
    {
      what: '64 inferred candidates on 64 Threads, a 1 s model',
      unit: '/min',
      figure: await perMinute({}),
      baseline: { name: 'one at a time', figure: await perMinute({ maxParallel: 1 }) },
      target: { atLeast: 7 },
    },
  ]
}
