import type { OpenAICompatibleChatLanguageModel } from '@ai-sdk/openai-compatible'
import type { Config } from '../config/schema.ts'
import { Fault, messageOf } from '../domain/problem.ts'
import type { Usage } from '../domain/usage.ts'
import { openAi } from '../model/dialects.ts'
import { type Outage, outageOf, unreachable } from '../model/failures.ts'
import { backoff, pause } from '../support/backoff.ts'
import type { Secrets } from '../support/secrets.ts'
import { clip } from './excerpt.ts'

type Request = Parameters<OpenAICompatibleChatLanguageModel['doGenerate']>[0]
type Response = Awaited<ReturnType<OpenAICompatibleChatLanguageModel['doGenerate']>>

export type Conversation = Request['prompt']
export type Tool = Extract<NonNullable<Request['tools']>[number], { type: 'function' }>
export type Content = Response['content']

export interface ModelAccess {
  config: Config
  secrets: Secrets
}

/** The model cannot be used, whatever it is asked. */
export class ModelOutage extends Fault {
  readonly passing: boolean

  constructor({ fault, passing }: Outage) {
    super(fault.message, fault.fix)
    this.passing = passing
  }
}

const RETRIES_WHEN_BUSY = 2
const LONGEST_RETRY_MS = 30_000
const CHARACTERS_PER_TOKEN = 4

/**
 * One call, on the AI SDK's provider alone: its `ai` package would add a tool loop that is not needed, at five times
 * the memory. Tool choice, temperature and output limit are left to the server, as thinking models refuse each.
 */
export async function complete(
  access: ModelAccess,
  request: { prompt: Conversation; tools: Tool[]; abortSignal: AbortSignal },
): Promise<{ content: Content; usage: Usage }> {
  const model = await connect(access)
  for (let failures = 1; ; failures++) {
    try {
      const { content, response } = await model.doGenerate(request)
      const estimate = { input: estimateTokens(request), cached: 0, output: estimateTokens(content) }
      return { content, usage: { ...estimate, ...openAi.usage(response?.body) } }
    } catch (error) {
      request.abortSignal.throwIfAborted()
      const failed = error as CallError
      const failure = failureOf(failed, access)
      const busy = failure instanceof ModelOutage && failure.passing && (failed.statusCode ?? 0) >= 429
      if (!busy || failures > RETRIES_WHEN_BUSY) throw failure
      const askedMs = Number(failed.responseHeaders?.['retry-after']) * 1000
      const waitMs = askedMs >= 0 ? Math.min(askedMs, LONGEST_RETRY_MS) : backoff(failures, 250, 1000)
      await pause(waitMs, request.abortSignal)
    }
  }
}

async function connect({ config: { model }, secrets }: ModelAccess): Promise<OpenAICompatibleChatLanguageModel> {
  const key = keyOf(model.apiKeyEnv, secrets)
  const { OpenAICompatibleChatLanguageModel } = await import('@ai-sdk/openai-compatible')
  return new OpenAICompatibleChatLanguageModel(model.orchestrator, {
    provider: 'model',
    url: () => openAi.url(model),
    headers: () => (key === undefined ? {} : { authorization: `Bearer ${key}` }),
  })
}

function keyOf(variable: string | null, secrets: Secrets): string | undefined {
  try {
    return variable === null ? undefined : secrets.require(variable)
  } catch (error) {
    throw new ModelOutage({ fault: error as Fault, passing: false })
  }
}

/** What the provider's errors carry, where there was an answer. */
interface CallError extends Error {
  statusCode?: number
  responseHeaders?: Record<string, string>
  responseBody?: string
}

function failureOf(error: CallError, { config: { model }, secrets }: ModelAccess): Error {
  const { statusCode: status, responseHeaders, responseBody: text = '' } = error
  const url = openAi.url(model)
  const cause = clip(secrets.mask(messageOf(error)), 300)
  // A 200 that is not even meant as JSON comes from some other server, which `outageOf` says.
  const brokeOff = status === 200 && responseHeaders?.['content-type']?.includes('json')
  if (status === undefined || brokeOff) return new ModelOutage(unreachable(url, cause))
  const outage = outageOf({ status, text }, { url, model: model.orchestrator }, model)
  return outage ? new ModelOutage(outage) : new Error(`The model refused the request (${status}): ${cause}`)
}

/** For a server that gives no count, so that the day's budget still holds. */
function estimateTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN)
}
