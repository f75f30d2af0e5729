import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { messageOf } from '../../domain/problem.ts'
import { pause } from '../../support/backoff.ts'
import { closeServer, listenLocally } from '../../support/local-server.ts'
import { completionChunks, wholeCompletion } from './completion.ts'
import { type ModelRequest, readRequest } from './conversation.ts'
import { type Answer, fail, type Failure, type Script } from './script.ts'

/** An OpenAI-compatible model that answers from a script. */
export interface ScriptedModel {
  /** The value for `model.baseUrl`. */
  url: string
  /** Every request that passed the key check, oldest first. */
  requests: ModelRequest[]
  /** May be replaced at any time. */
  script: Script
  /** When set, any other Bearer token gets a 401. May be replaced at any time. */
  key: string | undefined
  close(): Promise<void>
}

function sendFailure(response: ServerResponse, { status, message, retryAfterSeconds }: Failure): void {
  if (retryAfterSeconds !== undefined) response.setHeader('retry-after', retryAfterSeconds)
  response.writeHead(status, { 'content-type': 'application/json' })
  response.end(JSON.stringify({ error: { message, type: 'scripted_error' } }))
}

function sendAnswer(response: ServerResponse, answer: Answer, request: ModelRequest): void {
  const { stream } = request.body
  const pieces = stream
    ? [...completionChunks(answer, request).map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`), 'data: [DONE]\n\n']
    : [JSON.stringify(wholeCompletion(answer, request))]
  response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' })
  if (answer.broken) {
    response.write(stream ? pieces[0] : '{', () => response.destroy())
    return
  }
  for (const piece of pieces) response.write(piece)
  response.end()
}

async function serve(model: ScriptedModel, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const at = performance.now()
  const { method, url, headers } = incoming
  if (method !== 'POST' || !url?.endsWith('/chat/completions')) return sendFailure(response, fail(404, 'No such route'))
  if (model.key !== undefined && headers.authorization !== `Bearer ${model.key}`) {
    // Providers do repeat the key that they refuse.
    return sendFailure(response, fail(401, `Authentication fails: ${headers.authorization} is invalid`))
  }
  const request = readRequest(await json(incoming), at)
  model.requests.push(request)
  const reply = await model.script(request)
  if ('status' in reply) return sendFailure(response, reply)
  if (reply.delayMs) {
    const hungUp = new AbortController()
    response.once('close', () => hungUp.abort())
    await pause(reply.delayMs, hungUp.signal)
  }
  sendAnswer(response, reply, request)
}

export async function startModel(script: Script, options: { key?: string } = {}): Promise<ScriptedModel> {
  const server = createServer((incoming, response) => {
    serve(model, incoming, response).catch((error) => sendFailure(response, fail(400, messageOf(error))))
  })
  const model: ScriptedModel = {
    url: `http://127.0.0.1:${await listenLocally(server)}`,
    requests: [],
    script,
    key: options.key,
    close: () => closeServer(server),
  }
  return model
}
