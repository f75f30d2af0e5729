import type { Config } from '../config/schema.ts'
import { type Check, Fault, messageOf } from '../domain/problem.ts'
import { providerRequest, readText, send } from '../executor/gateway/provider.ts'
import { openAi } from '../model/dialects.ts'
import { outageOf, unreachable } from '../model/failures.ts'
import type { Secrets } from '../support/secrets.ts'
import { check } from './check.ts'

const TIMEOUT_MS = 90_000
const MAX_ANSWER_BYTES = 8 * 1024 * 1024

const PING = {
  stream: true,
  messages: [{ role: 'user', content: 'Call the tool `ping` now, and say nothing.' }],
  tools: [
    {
      type: 'function',
      function: { name: 'ping', description: 'Tests the connection.', parameters: { type: 'object', properties: {} } },
    },
  ],
}

/** Asks a model for a streamed tool call, the way the gateway would. */
export function checkModel(settings: Config['model'], secrets: Secrets, model = settings.worker): Promise<Check> {
  return check(`Model ${model}`, async () => {
    const request = providerRequest(openAi, { body: PING, model, headers: {} }, settings, secrets)
    const { status, text } = await send(request, AbortSignal.timeout(TIMEOUT_MS))
      .then(async (answer) => ({ status: answer.statusCode ?? 0, text: await readText(answer, MAX_ANSWER_BYTES) }))
      .catch((error) => Promise.reject(unreachable(request.url, secrets.mask(messageOf(error))).fault))
    const fix = 'Use a model, and a server, that can stream tool calls'
    if (status !== 200) {
      const refused = new Fault(`It refused the request (${status}): ${secrets.mask(text).slice(0, 300)}`, fix)
      throw outageOf({ status, text }, { url: request.url, model }, settings)?.fault ?? refused
    }
    if (!/^data:.*"tool_calls".*"name":\s*"ping"/m.test(text)) throw new Fault('It streamed no tool call', fix)
    return 'streamed a tool call'
  })
}
