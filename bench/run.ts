import { parseArgs } from 'node:util'
import { messageOf } from '../src/domain/problem.ts'
import { hardware, judged, type Row, table } from './harness/report.ts'

const BENCHMARKS: Record<string, () => Promise<{ default: () => Promise<Row[]> }>> = {
  events: () => import('./events.ts'),
  latency: () => import('./latency.ts'),
  webhooks: () => import('./webhooks.ts'),
  worker: () => import('./worker.ts'),
  stop: () => import('./stop.ts'),
  evals: () => import('./evals.ts'),
  gateway: () => import('./gateway.ts'),
  scale: () => import('./scale.ts'),
  memory: () => import('./memory.ts'),
  'long-thread': () => import('./long-thread.ts'),
  'fan-out': () => import('./fan-out.ts'),
  flood: () => import('./flood.ts'),
  fleet: () => import('./fleet.ts'),
  'github-polling': () => import('./github-polling.ts'),
}

/** These take minutes each, and run only when named or with `--all`. */
const LONG = ['github-polling', 'fleet']

const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' }, all: { type: 'boolean' } },
  allowPositionals: true,
})
const known = Object.keys(BENCHMARKS)
const unknown = positionals.filter((name) => !known.includes(name))
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. Name any of: ${known.join(', ')}`)
  process.exit(2)
}

// Exiting removes the run's folder, and the children end with their parent.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130))

const chosen = positionals.length > 0 ? positionals : known.filter((name) => values.all || !LONG.includes(name))
const machine = hardware()
const rows: (Row & { benchmark: string })[] = []
const failures: { benchmark: string; error: string }[] = []
for (const [benchmark, load] of Object.entries(BENCHMARKS)) {
  if (!chosen.includes(benchmark)) continue
  const started = performance.now()
  try {
    for (const row of await (await load()).default()) rows.push({ benchmark, ...row })
    console.error(`${benchmark}: ${Math.round((performance.now() - started) / 1000)} s`)
  } catch (error) {
    failures.push({ benchmark, error: messageOf(error) })
    console.error(`${benchmark} failed:`, error)
  }
}

if (values.json) console.log(JSON.stringify({ hardware: machine, rows: rows.map(judged), failures }, null, 2))
else console.log(`${table(rows)}\n\n${machine}`)
// A missed target is a result. Only a benchmark that could not verify its own work is a failure.
if (failures.length > 0) process.exitCode = 1
