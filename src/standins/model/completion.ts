import { randomUUID } from 'node:crypto'
import type { ModelRequest } from './conversation.ts'
import type { Answer } from './script.ts'

const CHARACTERS_PER_TOKEN = 4

/** Each agent prefixes MCP tools in its own way, so a script may give the bare name. */
function offeredName(name: string, offered: string[]): string {
  if (offered.includes(name)) return name
  return offered.find((each) => each.endsWith(`_${name}`)) ?? name
}

function toolCalls(answer: Answer, request: ModelRequest) {
  return (answer.calls ?? []).map(({ name, args }, index) => ({
    index,
    id: `call_${randomUUID()}`,
    type: 'function',
    function: { name: offeredName(name, request.tools), arguments: JSON.stringify(args) },
  }))
}

function usageOf(answer: Answer, request: ModelRequest) {
  const estimate = (text: string) => Math.ceil(text.length / CHARACTERS_PER_TOKEN)
  const seen = request.messages.slice(
    0,
    Math.max(
      0,
      request.messages.findLastIndex(({ role }) => role === 'assistant'),
    ),
  )
  const { input, cached, output } = answer.usage ?? {
    input: estimate(request.text),
    cached: estimate(seen.map(({ text }) => text).join('\n')),
    output: estimate(JSON.stringify([answer.text, answer.calls])),
  }
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
    prompt_cache_hit_tokens: cached,
    prompt_cache_miss_tokens: input - cached,
  }
}

const finishReason = (answer: Answer) => (answer.calls?.length ? 'tool_calls' : 'stop')

function envelope(object: string, request: ModelRequest) {
  return { id: randomUUID(), object, created: Math.floor(Date.now() / 1000), model: request.model }
}

export function wholeCompletion(answer: Answer, request: ModelRequest): object {
  const calls = toolCalls(answer, request)
  const message = { role: 'assistant', content: answer.text ?? null, ...(calls.length > 0 && { tool_calls: calls }) }
  return {
    ...envelope('chat.completion', request),
    choices: [{ index: 0, message, finish_reason: finishReason(answer) }],
    usage: usageOf(answer, request),
  }
}

/** As providers do, a call's name comes first and its arguments follow. */
export function completionChunks(answer: Answer, request: ModelRequest): object[] {
  const head = envelope('chat.completion.chunk', request)
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  })
  return [
    chunk({ role: 'assistant', content: answer.text ?? '' }),
    ...toolCalls(answer, request).flatMap((call) => [
      chunk({ tool_calls: [{ ...call, function: { name: call.function.name, arguments: '' } }] }),
      chunk({ tool_calls: [{ index: call.index, function: { arguments: call.function.arguments } }] }),
    ]),
    chunk({}, finishReason(answer)),
    ...(request.body.stream_options?.include_usage ? [{ ...head, choices: [], usage: usageOf(answer, request) }] : []),
  ]
}
