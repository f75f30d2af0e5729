import type { SessionUpdate } from '@agentclientprotocol/sdk'
import type { ContentBlock } from '@deepseek-ai/dsh-llm'
import type { SessionEvent } from '@deepseek-ai/dsh-session'

function parsed(json: string): unknown {
  try {
    return JSON.parse(json)
  } catch {
    // A model may write anything here, and the transcript should show it.
    return json
  }
}

function spoken(block: ContentBlock): SessionUpdate[] {
  if ((block.type !== 'text' && block.type !== 'reasoning') || block.text === '') return []
  const sessionUpdate = block.type === 'text' ? 'agent_message_chunk' : 'agent_thought_chunk'
  return [{ sessionUpdate, content: { type: 'text', text: block.text } }]
}

/** Text goes out a whole message at a time, so an attempt that broke off and was retried leaves no trace. */
export function updatesFor(event: SessionEvent): SessionUpdate[] {
  switch (event.type) {
    case 'assistant/message':
      return event.data.message.content.flatMap(spoken)
    case 'tool/call': {
      const { callId: toolCallId, name: title, arguments: json } = event.data
      return [{ sessionUpdate: 'tool_call', toolCallId, title, status: 'in_progress', rawInput: parsed(json) }]
    }
    case 'tool/result':
      return event.data.message.content.map(({ toolCallId, isError, content }) => ({
        sessionUpdate: 'tool_call_update',
        toolCallId,
        status: isError ? 'failed' : 'completed',
        content: content.map((block) => ({
          type: 'content',
          content: { type: 'text', text: block.type === 'text' ? block.text : `[${block.type}]` },
        })),
      }))
    default:
      return []
  }
}
