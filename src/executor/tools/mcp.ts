import type { IncomingMessage, ServerResponse } from 'node:http'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import { z } from 'zod'
import type { Toolbox } from './toolbox.ts'

const LARGEST_REQUEST = 1024 * 1024
/** The SDK would otherwise build one for each request. */
const jsonSchemaValidator = new AjvJsonSchemaValidator()

function schemaOf(input: z.ZodType) {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' })
  return { ...schema, type: 'object' }
}

/** Answers one MCP request. Nothing is kept between requests: the token says whose tools these are. */
export async function serveTools(tools: Toolbox, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const server = new Server({ name: 'superagent', version: '1' }, { capabilities: { tools: {} }, jsonSchemaValidator })
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await tools.list()).map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: schemaOf(input),
    })),
  }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, failed } = await tools.call(params.name, params.arguments ?? {})
    return { content: [{ type: 'text', text }], isError: failed }
  })
  const transport = new StreamableHTTPServerTransport({ maxRequestBodySize: LARGEST_REQUEST })
  response.once('close', () => void server.close())
  await server.connect(transport)
  await transport.handleRequest(request, response)
}
