import { json } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { MODEL_KEY, serve, startRig } from '../runtime/rig.ts'
import { installOpencode } from './opencode.ts'

function streamOf(content_block: object, delta: object, stop_reason: string): string {
  const usage = { input_tokens: 10, cache_read_input_tokens: 80, output_tokens: 1 }
  return [
    { type: 'message_start', message: { id: 'm', type: 'message', role: 'assistant', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 9 } },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('')
}

test('opencode calls a tool through the Anthropic-style endpoint, and its tokens are counted', async () => {
  const answers = [
    streamOf(
      { type: 'tool_use', id: 'call', name: 'superagent_report', input: {} },
      { type: 'input_json_delta', partial_json: '{"summary":"done"}' },
      'tool_use',
    ),
    streamOf({ type: 'text', text: '' }, { type: 'text_delta', text: 'Done.' }, 'end_turn'),
  ]
  const received = []
  const provider = await serve((request, response) => {
    void json(request).then((body) => {
      received.push({ key: request.headers['x-api-key'], body })
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(answers.shift())
    })
  })
  const executor = await installOpencode()
  const { env } = executor.agent
  env.OPENCODE_CONFIG_CONTENT = env.OPENCODE_CONFIG_CONTENT.replace('@ai-sdk/openai-compatible', '@ai-sdk/anthropic')
  const rig = await startRig({ executor, model: { anthropicBaseUrl: provider.url } })
  const { session } = await rig.work({}, { ...rig.place(), allow: [] })

  expect(await session.prompt('Report')).toBe('end_turn')

  expect(rig.seen.reports).toEqual(['done'])
  expect(received.map(({ key }) => key)).toEqual([MODEL_KEY, MODEL_KEY])
  expect(JSON.stringify(received[1].body.messages)).toContain('Recorded.')
  expect(rig.seen.usage).toEqual(received.map(() => ({ input: 10, cached: 80, output: 9 })))
})
