import { connect } from '../client.ts'
import type { Options } from '../options.ts'
import { present } from '../terminal/text.ts'

const DONE = { resend: 'It is being sent again', dismiss: 'Dismissed' }

export default async function failedWrite(id: string, options: Options, action: keyof typeof DONE): Promise<void> {
  const client = await connect(options)
  present(options, await client.call(`POST /api/writes/{id}/${action}`, { params: { id } }), () => [DONE[action]])
}
