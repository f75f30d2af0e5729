// An ACP agent with nothing beyond the standard. It answers a prompt with all that it was given.
import { createInterface } from 'node:readline'

const send = (message: object) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const say = (text: string) =>
  send({
    method: 'session/update',
    params: { sessionId: 'kept', update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } } },
  })
const options = [
  { optionId: 'no', name: 'No', kind: 'reject_once' },
  { optionId: 'yes', name: 'Yes', kind: 'allow_once' },
]
let turn

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line)
  if (method === 'initialize') {
    send({
      id,
      result: { protocolVersion: 1, agentCapabilities: { loadSession: true, mcpCapabilities: { http: true } } },
    })
  } else if (method === 'session/load') {
    say('replayed history')
    send({ id, result: {} })
  } else if (method === 'session/prompt') {
    turn = { id, prompt: params.prompt[0].text }
    const permission = { sessionId: 'kept', toolCall: { toolCallId: 'one' }, options }
    send({ id: 'permission', method: 'session/request_permission', params: permission })
  } else if (id === 'permission') {
    say(JSON.stringify({ prompt: turn.prompt, chose: result.outcome.optionId, args: process.argv, env: process.env }))
    send({ id: turn.id, result: { stopReason: 'end_turn' } })
  }
}
