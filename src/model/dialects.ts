import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http'
import { z } from 'zod'
import type { Config } from '../config/schema.ts'
import { Fault } from '../domain/problem.ts'
import type { Usage } from '../domain/usage.ts'

type Settings = Config['model']
export type Body = Record<string, unknown>

/** One style of completion API. */
export interface Dialect {
  url(settings: Settings): string
  headers(key: string | undefined, incoming: IncomingHttpHeaders): OutgoingHttpHeaders
  /** Only known fields go on: providers have others that pick another model, or reach the network for the caller. */
  body(asked: Body, model: string, settings: Settings): Body
  /** The counts that an event, or a whole answer, gives. */
  usage(event: unknown): Partial<Usage>
}

export function isDeepSeek(baseUrl: string): boolean {
  return /(^|\.)deepseek\.com$/.test(new URL(baseUrl).hostname)
}

const at = (baseUrl: string, path: string) => {
  const url = new URL(baseUrl)
  url.pathname = url.pathname.replace(/\/$/, '') + path
  return url.href
}
const pick = (body: Body, fields: string[]) => Object.fromEntries(fields.map((field) => [field, body[field]]))
const tokens = z.number().nonnegative().nullish()
const positive = z.number().positive().optional().catch(undefined)

/** Leaves out the tools that the provider itself would run, such as web search. */
function ownTools({ tools }: Body): unknown[] | undefined {
  const all = z.array(z.looseObject({ type: z.string().default('custom') })).safeParse(tools).data
  if (!all || !Array.isArray(tools)) return undefined
  return tools.filter((_tool, index) => ['function', 'custom'].includes(all[index]?.type ?? ''))
}

function withinLimit(asked: unknown, { maxOutputTokens }: Settings): number | undefined {
  const wanted = positive.parse(asked)
  return maxOutputTokens === undefined ? wanted : Math.min(wanted ?? Infinity, maxOutputTokens)
}

const COMMON_FIELDS = ['messages', 'stream', 'tool_choice', 'temperature', 'top_p']
const OPENAI_FIELDS = [...COMMON_FIELDS, 'stop', 'response_format', 'parallel_tool_calls', 'seed']
const DEEPSEEK_FIELDS = ['thinking', 'reasoning_effort']
const ANTHROPIC_FIELDS = [...COMMON_FIELDS, 'system', 'stop_sequences', 'top_k', 'thinking', 'output_config']

const openAiUsage = z.object({
  usage: z.object({
    prompt_tokens: z.number().nonnegative(),
    completion_tokens: z.number().nonnegative(),
    prompt_cache_hit_tokens: tokens,
    prompt_tokens_details: z.object({ cached_tokens: tokens }).nullish(),
  }),
})

export const openAi: Dialect = {
  url: ({ baseUrl }) => at(baseUrl, '/chat/completions'),
  headers: (key) => (key === undefined ? {} : { authorization: `Bearer ${key}` }),
  body(asked, model, settings) {
    const deepSeek = isDeepSeek(settings.baseUrl)
    const limitField = new URL(settings.baseUrl).hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens'
    // DSH's default limit is DeepSeek's, which others refuse. With no limit set, they are left to use their own.
    const limited = deepSeek || settings.maxOutputTokens !== undefined
    return {
      ...pick(asked, deepSeek ? [...OPENAI_FIELDS, ...DEEPSEEK_FIELDS] : OPENAI_FIELDS),
      model,
      tools: ownTools(asked),
      ...(limited && { [limitField]: withinLimit(asked.max_tokens ?? asked.max_completion_tokens, settings) }),
      ...(asked.stream === true && { stream_options: { include_usage: true } }),
    }
  },
  usage(event) {
    const usage = openAiUsage.safeParse(event).data?.usage
    if (!usage) return {}
    const cached = usage.prompt_cache_hit_tokens ?? usage.prompt_tokens_details?.cached_tokens ?? 0
    return { input: Math.max(0, usage.prompt_tokens - cached), cached, output: usage.completion_tokens }
  },
}

const anthropicCounts = z.object({
  input_tokens: tokens,
  output_tokens: tokens,
  cache_creation_input_tokens: tokens,
  cache_read_input_tokens: tokens,
})
const anthropicUsage = z
  .object({ usage: anthropicCounts, message: z.object({ usage: anthropicCounts }) })
  .partial()
  .catch({})

export const anthropic: Dialect = {
  url({ anthropicBaseUrl, baseUrl }) {
    if (anthropicBaseUrl) return at(anthropicBaseUrl, '/v1/messages')
    if (isDeepSeek(baseUrl)) return new URL('/anthropic/v1/messages', baseUrl).href
    throw new Fault('The agent asks for an Anthropic-style endpoint, and none is set', 'Set `model.anthropicBaseUrl`')
  },
  headers: (key, incoming) => ({
    'anthropic-version': incoming['anthropic-version'] ?? '2023-06-01',
    ...(incoming['anthropic-beta'] && { 'anthropic-beta': incoming['anthropic-beta'] }),
    ...(key !== undefined && { 'x-api-key': key }),
  }),
  body: (asked, model, settings) => ({
    ...pick(asked, ANTHROPIC_FIELDS),
    model,
    tools: ownTools(asked),
    max_tokens: withinLimit(asked.max_tokens, settings),
  }),
  usage(event) {
    const { usage: final, message } = anthropicUsage.parse(event)
    const counts = final ?? message?.usage
    return {
      ...(typeof counts?.input_tokens === 'number' && {
        input: counts.input_tokens + (counts.cache_creation_input_tokens ?? 0),
      }),
      ...(typeof counts?.cache_read_input_tokens === 'number' && { cached: counts.cache_read_input_tokens }),
      // The count that opens a stream is only of its first tokens.
      ...(typeof final?.output_tokens === 'number' && { output: final.output_tokens }),
    }
  },
}
