import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { ReplayLine } from '../../api/types.ts'
import { draftOf } from '../../config/edit.ts'
import { errorAnswer, PRIVATE_HEADERS } from '../answers.ts'
import type { Handlers, Served } from '../handler.ts'
import { atMost } from '../request.ts'

const LINES = 'application/x-ndjson'
/** Each may ask the model hundreds of times. */
const MAX_REPLAYS = 2

export function replayHandlers(served: Served) {
  const replays = atMost(MAX_REPLAYS, 'replays')
  return {
    'POST /api/policy/replay': ({ body: { policy, ...options }, http }) =>
      replays(async () => {
        const { incoming, outgoing } = http.env
        const gone = new AbortController()
        outgoing.on('close', () => gone.abort())
        const { replay } = await import('../../orchestrator/replay.ts')
        const draft = await served.lists.draft((await draftOf(served.configFile, { policy })).config.policy)
        const streamed = incoming.headers.accept?.includes(LINES)
        const send = (line: ReplayLine) => streamed && outgoing.write(`${JSON.stringify(line)}\n`)
        if (streamed) outgoing.writeHead(200, { 'content-type': LINES, ...PRIVATE_HEADERS }).flushHeaders()
        try {
          const onProgress = (progress: { done: number; total: number }) => void send({ progress })
          const readFile = served.executor.readFile.bind(served.executor)
          const result = await replay(served, draft, { ...options, signal: gone.signal, onProgress, readFile })
          if (!streamed) return result
          send({ result })
        } catch (error) {
          if (gone.signal.aborted) return RESPONSE_ALREADY_SENT
          if (!streamed) throw error
          send(errorAnswer(served, error))
        }
        outgoing.end()
        return RESPONSE_ALREADY_SENT
      }),
  } satisfies Partial<Handlers>
}
