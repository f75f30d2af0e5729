import { z } from 'zod'

const part = z.looseObject({ type: z.string(), text: z.string().optional() })

const wireMessage = z.looseObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.union([z.string(), z.array(part)]).nullish(),
  tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.string() }) })).nullish(),
})

const wireRequest = z.looseObject({
  model: z.string(),
  messages: z.array(wireMessage),
  tools: z.array(z.object({ function: z.looseObject({ name: z.string() }) })).default([]),
  stream: z.boolean().default(false),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
})

export interface ToolCall {
  name: string
  args: unknown
}

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool'
  text: string
  calls: ToolCall[]
}

/** A request for a completion, in the form that is handy for a script. */
export interface ModelRequest {
  model: string
  messages: Message[]
  /** The names of the tools on offer. */
  tools: string[]
  /** Every message's text, joined. */
  text: string
  /** The tool results so far, oldest first. */
  results: string[]
  /** As it was sent. */
  body: z.infer<typeof wireRequest>
  /** `performance.now()` on arrival. */
  at: number
}

function readMessage({ role, content, tool_calls }: z.infer<typeof wireMessage>): Message {
  return {
    role: role === 'developer' ? 'system' : role,
    text: typeof content === 'string' ? content : (content ?? []).map((each) => each.text ?? '').join(''),
    calls: (tool_calls ?? []).map((call) => ({ name: call.function.name, args: JSON.parse(call.function.arguments) })),
  }
}

export function readRequest(json: unknown, at: number): ModelRequest {
  const body = wireRequest.parse(json)
  const messages = body.messages.map(readMessage)
  return {
    model: body.model,
    messages,
    tools: body.tools.map((tool) => tool.function.name),
    text: messages.map((message) => message.text).join('\n'),
    results: messages.filter((message) => message.role === 'tool').map((message) => message.text),
    body,
    at,
  }
}
