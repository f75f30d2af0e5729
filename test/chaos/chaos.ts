import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pause } from '../../src/support/backoff.ts'
import { seeded } from '../support/random.ts'
import { repeatsInWindow, violationsIn } from './checks.ts'
import { type Evidence, gather } from './evidence.ts'
import { misbehave, watchMoments } from './faults.ts'
import { Havoc } from './havoc.ts'
import { operate } from './operator.ts'
import { type Ledger, People } from './people.ts'
import { processesIn } from './processes.ts'
import { setStage, type Stage } from './stage.ts'

/** Longer than any backoff of the service's: what makes no progress for this long is stuck. */
const PATIENCE_MS = 150_000
const NEVER = '0 0 29 2 *'

export interface ChaosOptions {
  kills: number
  /** With an even one, the nodes keep a spare worker. */
  seed: number
  nodes: number
  /** Ends the kills early. The run still settles and is checked. */
  enough?: AbortSignal
  progress?: (line: string) => void
}

/** One run. Its folder, with the nodes' logs and state, is kept only if a check fails. */
export async function runChaos({ kills, seed, nodes, enough = new AbortController().signal, progress }: ChaosOptions) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'superagent-chaos-')))
  await using parts = new AsyncDisposableStack()
  const stage = await setStage(parts, folder, { nodeCount: nodes, spare: seed % 2 === 0 })
  watchMoments(stage)
  await beginCalmly(stage)

  const people = new People(stage, seed)
  const havoc = new Havoc(stage, people, seeded(seed))
  const { ledger } = people
  const operator: Record<string, number> = {}
  const calm = new AbortController()
  const faults = misbehave(stage, seeded(seed + 1), calm.signal)
  people.keepAsking(calm.signal)
  operate(stage, operator).catch((error) => stage.over.aborted || Promise.reject(error))
  const telling = setInterval(() => {
    const waiting = [...ledger.unfinished.values()].slice(0, 4).join('; ')
    progress?.(`${havoc.counts.kills} kills, ${ledger.requests.length} requests. Waiting for ${waiting || 'nothing'}`)
  }, 20_000)
  parts.defer(() => clearInterval(telling))

  await havoc.wreak(kills, enough)
  calm.abort()
  stage.configure(NEVER)
  const evidence = await settle(stage, ledger, havoc.thaws)
  await Promise.all(stage.nodes.map((node) => node.kill('SIGTERM')))
  evidence.crashes = stage.nodes.flatMap(({ crashes }) => crashes)
  evidence.processes = await leftOver(folder)

  const violations = violationsIn(evidence)
  const passed = Object.keys(violations).length === 0
  await parts.disposeAsync()
  if (passed) rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  else writeFileSync(join(folder, 'evidence.json'), JSON.stringify(evidence, null, 1))
  const traffic = {
    Triggers: evidence.triggers.length,
    Tickets: evidence.tickets.length,
    messages: evidence.messages.length,
    'pull requests': evidence.pullRequests.length,
    'repeats from a frozen node': repeatsInWindow(evidence).length,
  }
  const figures = { havoc: havoc.counts, faults: await faults, traffic, operator }
  return { evidence, violations, figures, surprises: [...stage.surprises], kept: passed ? undefined : folder }
}

/** A Source hears nothing from before its first start, so that one is left in peace. */
async function beginCalmly({ configure, nodes, feishu, github, until }: Stage): Promise<void> {
  configure('*/20 * * * * *')
  for (const node of nodes) node.start()
  await until(() => {
    const [crash] = nodes.flatMap(({ crashes }) => crashes)
    if (crash) throw new Error(`The service does not start:\n${crash}`)
    const listening = feishu.socket.connected && github.traffic.counts.notModified > 0
    return listening && nodes.every(({ state }) => state === 'serving')
  })
}

/** Waits until nothing is under way, or until what is has stood still for too long. */
async function settle(stage: Stage, ledger: Ledger, thaws: number[]): Promise<Evidence> {
  for (let last = '', since = performance.now(); ; await pause(300)) {
    const { stages, load, problems } = await stage.ask('/api/status')
    const busy = [...ledger.unfinished.values(), ...problems.map(({ key }) => key), ...Object.values(stages)]
    const state = JSON.stringify([...busy, load.queuedTriggers].filter(Boolean))
    if (state !== last) [last, since] = [state, performance.now()]
    const overdue = performance.now() - since > PATIENCE_MS
    if (state !== '[]' && !overdue) continue
    const evidence = await gather(stage, ledger, thaws)
    if (overdue || !violationsIn(evidence)['nothing is stuck']) return evidence
  }
}

/** An agent has a second to end after its service has. */
async function leftOver(folder: string): Promise<string[]> {
  for (const deadline = performance.now() + 15_000; ; await pause(200)) {
    const left = await processesIn(folder)
    if (left.length === 0 || performance.now() > deadline) return left.map(({ command }) => command.slice(0, 200))
  }
}
