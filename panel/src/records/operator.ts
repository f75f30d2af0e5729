import { call } from '../api/client.ts'

/** Who the panel and the command line are on an inbox Source. */
const OPERATOR = { id: 'operator' }

export function writeAsOperator(source: string, message: { id: string; thread: string; text: string }) {
  return call('POST /api/sources/{source}/events', { source, body: { ...message, actor: OPERATOR, addressed: true } })
}
