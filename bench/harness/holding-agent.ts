import { renameSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

// An ACP agent whose first turn never ends. If ACCESS_FILE is set, it leaves its gateway's address and token there.

const RESULTS: Record<string, object> = {
  initialize: { protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } },
  'session/new': { sessionId: 'held' },
}

for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line)
  const { ACCESS_FILE: file, OPENAI_BASE_URL: url, OPENAI_API_KEY: token } = process.env
  if (method === 'session/cancel') process.exit()
  if (method !== 'session/prompt') console.log(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] ?? {} }))
  else if (file) {
    writeFileSync(`${file}.new`, JSON.stringify({ url, token }))
    renameSync(`${file}.new`, file)
  }
}
