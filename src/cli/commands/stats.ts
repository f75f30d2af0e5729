import type { Stats } from '../../api/types.ts'
import { tokens } from '../../domain/usage.ts'
import { connect } from '../client.ts'
import type { Options } from '../options.ts'
import { compact, dateTime, duration } from '../terminal/quantities.ts'
import { details } from '../terminal/table.ts'
import { dim, present, type Text } from '../terminal/text.ts'

export default async function stats(options: Options & { days?: number }): Promise<void> {
  const client = await connect(options)
  present(options, await client.call('GET /api/stats', { query: { days: options.days } }), linesOf)
}

function linesOf({ since, tickets, open, outcomes, mergeRate, firstReplyMs, usage, cost }: Stats): Text[] {
  const none = dim('none yet')
  const split = `${compact(usage.input)} in, ${compact(usage.cached)} cached, ${compact(usage.output)} out`
  return details([
    [dim('Since'), dateTime(since)],
    [dim('Tickets'), String(tickets)],
    [
      dim('Outcomes'),
      Object.entries({ open, ...outcomes })
        .map(([name, count]) => `${count} ${name}`)
        .join(', '),
    ],
    [dim('Merge rate'), mergeRate === null ? none : `${Math.round(mergeRate * 100)}%`],
    [
      dim('First reply'),
      firstReplyMs ? `median ${duration(firstReplyMs.median)}, 90% within ${duration(firstReplyMs.p90)}` : none,
    ],
    [dim('Tokens'), `${compact(tokens(usage))} (${split})`],
    [dim('Cost'), cost === null ? dim('set model.prices to see it') : cost.toFixed(2)],
  ])
}
