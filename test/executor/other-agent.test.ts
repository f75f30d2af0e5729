import { expect, test } from 'vitest'
import { say, steps } from '../../src/standins/model/script.ts'
import { gate, report, startTeam } from './team.ts'

/** Passes each prompt to the gateway, and can neither be steered nor resume a Session. */
const RELAY = `
const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env
const answers = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } }),
  'session/new': () => ({ sessionId: 'relay' }),
  async 'session/prompt'({ prompt }) {
    const body = JSON.stringify({ messages: [{ role: 'user', content: prompt[0].text }] })
    const headers = { authorization: 'Bearer ' + OPENAI_API_KEY }
    await (await fetch(OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body })).text()
    return { stopReason: 'end_turn' }
  },
}
require('node:readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line)
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result: await answers[method](params) }))
})`

test('another agent is briefed from the record, and one that cannot be steered gets a message as its next turn', async () => {
  const held = gate(say('Done.'))
  const relayed: string[] = []
  const answer = steps(report('ready', 'It is forty-two.'))
  const team = await startTeam(
    (request) => (request.tools.length > 0 ? answer(request) : (relayed.push(request.text), held.step())),
    {
      repository: null,
    },
  )
  const ticket = await team.ask('What is the answer?')
  await ticket.ended()

  await team.reconfigure({ executor: { agent: { command: [process.execPath, '-e', RELAY] } } })
  await team.send('Are you sure?')
  await held.reached
  await team.send('Show your working.')
  held.open()
  await ticket.until({ needs: 'unanswered' })

  expect(relayed[0]).toMatch(/Your Mandate.*taking over.*What is the answer.*It is forty-two.*Are you sure/s)
  expect(relayed[1]).toContain('instructs="yes">\nShow your working.')
})
