import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { bash, steps } from '../src/standins/model/script.ts'
import { startModel } from '../src/standins/model/server.ts'
import { scratchFolder } from './harness/folders.ts'
import { median, samples, timed, until } from './harness/measure.ts'
import { AGENT, descendants, processesBelow, quiet } from './harness/processes.ts'
import type { Row } from './harness/report.ts'
import { type Service, startService } from './harness/service.ts'
import { request, ticketThread } from './harness/traffic.ts'

const ROUNDS = 10
const LIMIT = { name: 'the limit', figure: 2000 }
/** One ignores SIGTERM, one has left the process group, and the shell waits for the third. */
const CHILDREN = `(trap '' TERM; exec sleep 600) & setsid sleep 600 & sleep 600`
const CHILD = /^sleep\b/

/** One that has ended may still wait to be collected. */
function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

/** The sandbox's own processes, the agent and all that it started. */
function workerTree({ pid }: Service): number[] {
  const [agent = 0] = processesBelow(pid, AGENT)
  const trees = descendants(pid).map((top) => [top, ...descendants(top)])
  return trees.find((tree) => tree.includes(agent)) ?? []
}

async function timeStop(service: Service, n: number): Promise<number> {
  await service.api.submit(request(`request-${n}`, ticketThread(n), n))
  await until('the shell has its children', () => processesBelow(service.pid, CHILD).length === 3, 50)
  await quiet(service.pid)
  const tree = workerTree(service)
  assert.equal(processesBelow(service.pid, CHILD).filter((each) => tree.includes(each)).length, 3)
  const { items } = await service.api.get('/api/tickets')
  const { id } = items.find(({ stage }: { stage: string }) => stage === 'working')
  return timed(async () => {
    await service.api.request('POST', `/api/tickets/${id}/stop`)
    await until('every process is gone', () => !tree.some(isRunning), 1)
  })
}

export default async function stop(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const model = parts.adopt(await startModel(steps(bash(CHILDREN))), (each) => each.close())
  const settings = { model: { baseUrl: model.url, apiKeyEnv: null }, executor: { sandbox: 'on', spare: false } }
  const service = parts.use(await startService(parts.use(scratchFolder()).path, settings))
  const taken = await samples(ROUNDS, (n) => timeStop(service, n))
  const common = { unit: 'ms', baseline: LIMIT, target: { atMost: 1 } }
  return [
    { what: "A stop until the worker's last process is gone", ...common, figure: median(taken) },
    { what: `The same, the slowest of ${ROUNDS}`, ...common, figure: Math.max(...taken) },
  ]
}
