import { presentActedOn } from '../acted.ts'
import { connect } from '../client.ts'
import type { Options } from '../options.ts'

export default async function act(id: string, options: Options, action: 'stop' | 'retry' | 'approve'): Promise<void> {
  const client = await connect(options)
  presentActedOn(await client.call(`POST /api/tickets/{id}/${action}`, { params: { id } }), options, action)
}
