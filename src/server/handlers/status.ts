import type { Status } from '../../api/types.ts'
import { DAY_MS, dayOf, HOUR_MS } from '../../domain/usage.ts'
import { missingParts } from '../../operation/first-run.ts'
import { listNodes, workingByNode } from '../../store/queries/nodes.ts'
import { listProblems } from '../../store/queries/problems.ts'
import { usageOn } from '../../store/queries/usage.ts'
import { unavailableSince } from '../../store/reads/decisions.ts'
import {
  countArrivals,
  countQueued,
  countRunningEvals,
  countStages,
  failedWritesSince,
  latestEndings,
} from '../../store/reads/figures.ts'
import { listTickets } from '../../store/reads/tickets.ts'
import type { Db } from '../../store/store.ts'
import { VERSION } from '../../support/version.ts'
import type { Handlers, Served } from '../handler.ts'
import { decisionView, waitingTicketView, writeView } from '../views.ts'

const TROUBLE_SHOWN_MS = 7 * DAY_MS
const SHOWN = { needsPerson: 20, unavailable: 20, failedWrites: 10, hours: 24, days: 14 }

export function statusHandlers(served: Served) {
  const { store, engine, executor, config, node } = served
  const { db } = store
  const startedAt = Date.now()

  /** Only nodes that share a database are listed in it. */
  async function nodesNow(): Promise<Status['nodes']> {
    const listed = await listNodes(db)
    const working = await workingByNode(db)
    const alone = { id: node, role: 'full' as const, slots: executor.load().slots, since: startedAt }
    return (listed.length > 0 ? listed : [alone]).map(({ id, role, slots, since }) => ({
      name: id,
      role,
      startedAt: since,
      self: id === node,
      workers: working.get(id) ?? 0,
      maxWorkers: slots,
    }))
  }

  return {
    async 'GET /api/status'() {
      const now = Date.now()
      const { policy, policyVersion, paused } = await engine.controls()
      const problems = await listProblems(db)
      const waiting = await listTickets(db, { stage: 'needs-person' }, { limit: SHOWN.needsPerson })
      const unavailable = await unavailableSince(db, now - TROUBLE_SHOWN_MS, SHOWN.unavailable)
      const nodes = await nodesNow()
      const total = (key: 'workers' | 'maxWorkers') => nodes.reduce((sum, each) => sum + each[key], 0)
      return {
        version: VERSION,
        healthy: problems.length === 0,
        paused,
        problems,
        missing: missingParts(served, served.sources, policy),
        needsPerson: await Promise.all(waiting.items.map((ticket) => waitingTicketView(db, ticket))),
        failedWrites: (await failedWritesSince(db, now - TROUBLE_SHOWN_MS, SHOWN.failedWrites)).map(writeView),
        unavailable: await Promise.all(unavailable.map((decision) => decisionView(db, decision))),
        stages: await countStages(db),
        load: {
          workers: total('workers'),
          maxWorkers: total('maxWorkers'),
          evals: await countRunningEvals(db),
          maxEvals: config().orchestrator.maxParallel,
          queuedTriggers: await countQueued(db),
        },
        policy: { version: policyVersion, mode: policy.mode },
        flow: await flow(db, now),
        tokens: { limit: config().limits.tokensPerDay, days: await usageByDay(db, now, SHOWN.days) },
        nodes,
      }
    },
  } satisfies Partial<Handlers>
}

/** The starts of so many spans, the last of which holds `now`. */
function spans(now: number, count: number, length: number): number[] {
  return Array.from({ length: count }, (_, index) => (Math.floor(now / length) - count + 1 + index) * length)
}

async function flow(db: Db, now: number): Promise<Status['flow']> {
  const hours = spans(now, SHOWN.hours, HOUR_MS)
  const triggers = await countArrivals(db, 'triggers', hours, HOUR_MS)
  const accepted = await countArrivals(db, 'tickets', hours, HOUR_MS)
  const ended = Map.groupBy(await latestEndings(db, now - DAY_MS), (at) => at - (at % HOUR_MS))
  return hours.map((at, index) => ({
    at,
    triggers: triggers[index] ?? 0,
    accepted: accepted[index] ?? 0,
    ended: ended.get(at)?.length ?? 0,
  }))
}

function usageByDay(db: Db, now: number, days: number): Promise<Status['tokens']['days']> {
  return Promise.all(spans(now, days, DAY_MS).map(async (at) => ({ at, ...(await usageOn(db, dayOf(at))) })))
}
