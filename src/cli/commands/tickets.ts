import type { Query } from '../../api/types.ts'
import { connect } from '../client.ts'
import { standing } from '../describe.ts'
import type { Options } from '../options.ts'
import { ago } from '../terminal/quantities.ts'
import { table } from '../terminal/table.ts'
import { dim, inform, present } from '../terminal/text.ts'

export default async function tickets(
  q: string | undefined,
  options: Options & Query<'GET /api/tickets'>,
): Promise<void> {
  const { state, stage, outcome, limit, cursor } = options
  const client = await connect(options)
  const page = await client.call('GET /api/tickets', { query: { q, state, stage, outcome, limit, cursor } })
  if (page.items.length === 0 && !options.json) return inform('No Tickets')
  present(options, page, ({ items }) =>
    table([
      ['ID', 'STAGE', 'CHANGED', 'SOURCE', 'TITLE'].map(dim),
      ...items.map((each) => [each.id, standing(each), ago(each.updatedAt), each.mandate.received.source, each.title]),
    ]),
  )
  if (page.next && !options.json) inform(dim(`There are more: add --cursor ${page.next}`))
}
