import { connect } from '../client.ts'
import { commandLine, type Options } from '../options.ts'
import { present } from '../terminal/text.ts'

export default async function pause(options: Options, action: 'pause' | 'resume'): Promise<void> {
  const client = await connect(options)
  present(options, await client.call(`POST /api/${action}`), ({ paused }) => [
    paused ? `Paused. Sources keep recording. To go on: ${commandLine(options, 'resume')}` : 'Resumed',
  ])
}
