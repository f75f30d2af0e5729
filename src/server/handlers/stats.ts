import type { Stats } from '../../api/types.ts'
import { OUTCOMES } from '../../domain/ticket.ts'
import { DAY_MS, dayOf } from '../../domain/usage.ts'
import { talliesSince } from '../../store/queries/tallies.ts'
import { usageSince } from '../../store/queries/usage.ts'
import type { Handlers, Served } from '../handler.ts'
import { costOf } from '../views.ts'

type Counted = { ms: number; count: number }[]

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0)

export function statsHandlers({ store: { db }, config }: Served) {
  return {
    async 'GET /api/stats'({ query: { days } }) {
      const firstDay = dayOf(Date.now()) - days + 1
      const tallies = Map.groupBy(await talliesSince(db, firstDay), ({ name }) => name)
      const tickets = tallies.get('accepted')?.[0]?.count ?? 0
      const counts = OUTCOMES.map((outcome) => [outcome, tallies.get(outcome)?.[0]?.count ?? 0])
      const outcomes: Stats['outcomes'] = Object.fromEntries(counts)
      const decided = outcomes.merged + outcomes.closed
      const replies = tallies.get('replied')
      const usage = await usageSince(db, firstDay)
      return {
        since: firstDay * DAY_MS,
        tickets,
        open: tickets - sum(Object.values(outcomes)),
        outcomes,
        mergeRate: decided > 0 ? outcomes.merged / decided : null,
        firstReplyMs: replies ? { median: quantile(replies, 0.5), p90: quantile(replies, 0.9) } : null,
        usage,
        cost: costOf(usage, config().model),
      }
    },
  } satisfies Partial<Handlers>
}

function quantile(quickestFirst: Counted, share: number): number {
  let left = sum(quickestFirst.map(({ count }) => count)) * share
  return quickestFirst.find(({ count }) => (left -= count) <= 0)?.ms ?? 0
}
