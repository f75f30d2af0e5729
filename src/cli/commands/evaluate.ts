import { connect } from '../client.ts'
import { commandLine, type Options } from '../options.ts'
import { present } from '../terminal/text.ts'

export default async function evaluate(id: string, options: Options): Promise<void> {
  const client = await connect(options)
  present(options, await client.call('POST /api/triggers/{id}/evaluate', { params: { id } }), () => [
    `It is being evaluated again. To see the Decision: ${commandLine(options, 'why', id)}`,
  ])
}
