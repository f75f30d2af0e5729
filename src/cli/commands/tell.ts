import { presentActedOn } from '../acted.ts'
import { connect } from '../client.ts'
import type { Options } from '../options.ts'

export default async function tell(id: string, text: string, options: Options): Promise<void> {
  const client = await connect(options)
  const ticket = await client.call('POST /api/tickets/{id}/inputs', { params: { id }, body: { text } })
  presentActedOn(ticket, options, 'tell')
}
