import type { TicketDetail, TimelineEntry } from '../../api/types.ts'
import { tokens } from '../../domain/usage.ts'
import { type Client, connect } from '../client.ts'
import { nameOf, needText, remedy, standing } from '../describe.ts'
import type { Options } from '../options.ts'
import { compact, counted } from '../terminal/quantities.ts'
import { details } from '../terminal/table.ts'
import { bold, cyan, dim, present, section, type Text } from '../terminal/text.ts'
import { timelineLines } from '../timeline.ts'

export default async function show(id: string, options: Options): Promise<void> {
  const client = await connect(options)
  const ticket = await client.call('GET /api/tickets/{id}', { params: { id } })
  const timeline = await wholeTimeline(client, ticket.id)
  present(options, { ...ticket, timeline }, () => [
    [bold(ticket.id), '  ', bold(ticket.title)],
    ...details(facts(ticket)),
    ...section('Needs a person', ticket.needs ? [needText(ticket), cyan(remedy(ticket, options) ?? '')] : []),
    ...section('Timeline', timelineLines(timeline)),
  ])
}

async function wholeTimeline(client: Client, id: string): Promise<TimelineEntry[]> {
  const entries = []
  let cursor: string | undefined
  do {
    const page = await client.call('GET /api/tickets/{id}/timeline', { params: { id }, query: { cursor, limit: 200 } })
    entries.push(...page.items)
    cursor = page.next ?? undefined
  } while (cursor)
  return entries
}

function facts(ticket: TicketDetail): Text[][] {
  const { mandate, repository, cost } = ticket
  const rules = mandate.rules.length > 0 ? `, by ${mandate.rules.join(', ')}` : ''
  const spent = `${compact(tokens(ticket.usage))} tokens in ${counted(ticket.turns, 'turn')}`
  const rows: [string, Text | null][] = [
    [ticket.state === 'open' ? 'Stage' : 'Outcome', standing(ticket)],
    ['Mandate', `${mandate.strength}, from ${nameOf(mandate.sender)}${rules}; ${ticket.mandateStatus}`],
    ['Scope', mandate.scope],
    ['Threads', ticket.subscriptions.map(({ threadId, role }) => `${threadId} (${role})`).join('\n')],
    ['Repository', repository && `${repository.source}:${repository.name}`],
    ['Branch', ticket.head && `${ticket.branch} at ${ticket.head.slice(0, 7)}`],
    ['Pull requests', ticket.pullRequests.map(({ url, branch, state }) => `${url ?? branch} (${state})`).join('\n')],
    ['Usage', cost === null ? spent : `${spent}, costing ${cost.toFixed(2)}`],
  ]
  return rows.flatMap(([label, value]) => (value ? [[dim(label), value]] : []))
}
