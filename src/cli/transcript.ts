import type { TranscriptEntry } from '../domain/transcript.ts'
import type { Client } from './client.ts'

/** Reads a Ticket's transcript, each time from where the last reading ended. */
export function transcriptReader(
  client: Client,
  id: string,
  from: 'start' | 'latest',
): () => AsyncGenerator<TranscriptEntry> {
  let cursor = from === 'start' ? '0' : undefined
  return async function* () {
    for (;;) {
      const query = { cursor, limit: 200 }
      const { items, next } = await client.call('GET /api/tickets/{id}/transcript', { params: { id }, query })
      cursor = next
      if (items.length === 0) return
      yield* items
    }
  }
}

/** Without the name of our MCP server, which the agent puts in front. */
export function toolName({ tool = 'tool' }: TranscriptEntry): string {
  return tool.replace(/^mcp__superagent__/, '')
}
