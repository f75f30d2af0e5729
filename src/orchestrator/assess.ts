import { once } from 'node:events'
import type { Answer } from '../domain/assessment.ts'
import type { Usage } from '../domain/usage.ts'
import { LONGEST_TIMER_MS } from '../support/backoff.ts'
import { prompt } from '../support/prompts.ts'
import { Mistake, readAnswers, withLabels } from './answers.ts'
import { briefing, DECIDE } from './briefing.ts'
import { clip } from './excerpt.ts'
import { type Archive, lookUp, LOOKUPS } from './lookups.ts'
import { complete, type Content, type Conversation, type ModelAccess } from './model.ts'
import { present } from './present.ts'
import type { Snapshot } from './snapshot.ts'

export interface Assessment {
  snapshot: Snapshot
  archive: Archive
  /** The host's objections to the answers. With none, the Assessment is over. */
  submit(answers: Answer[]): Promise<string[]> | string[]
  /** Added to after each call, so that it is right however the Assessment ends. */
  usage: Usage
  signal: AbortSignal
}

type ToolCall = Extract<Content[number], { type: 'tool-call' }>

const MOST_LOOKUPS = 6
const LONGEST_MISTAKE = 2000

/** One fresh conversation, which ends with answers that the host has no objection to, or else with an error. */
export async function assess(access: ModelAccess, assessment: Assessment): Promise<Answer[]> {
  const { timeoutSeconds } = access.config.orchestrator
  const over = new AbortController()
  const timeout = new Error(`The model gave no Assessment within ${timeoutSeconds} seconds.`)
  const timer = setTimeout(() => over.abort(timeout), Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS))
  try {
    return await converse(access, { ...assessment, signal: AbortSignal.any([assessment.signal, over.signal]) })
  } finally {
    clearTimeout(timer)
    over.abort()
  }
}

async function converse(access: ModelAccess, assessment: Assessment): Promise<Answer[]> {
  const { snapshot, archive, usage, signal } = assessment
  const { system, tools } = briefing(access.config.prompts, snapshot.policy.rules)
  const conversation: Conversation = [{ role: 'system', content: system }, userSays(present(snapshot))]
  // A lookup may wait for a repository to be fetched, which goes on for whoever needs it next.
  const aborted = once(signal, 'abort').then(() => '')
  let lookups = 0
  let corrected = false
  for (;;) {
    signal.throwIfAborted()
    const { content, usage: spent } = await complete(access, { prompt: conversation, tools, abortSignal: signal })
    for (const kind of ['input', 'cached', 'output'] as const) usage[kind] += spent[kind]
    const calls = content.filter((part) => part.type === 'tool-call')
    conversation.push(modelSaid(content))
    try {
      if (calls.some(({ toolName }) => toolName === DECIDE)) return await submit(calls, assessment)
      const asked = lookupsOf(calls, MOST_LOOKUPS - lookups)
      lookups += asked.length
      for (const { call, tool } of asked) {
        conversation.push(toolSays(call, await Promise.race([lookUp(tool, call.input, snapshot, archive), aborted])))
      }
    } catch (error) {
      if (!(error instanceof Mistake)) throw error
      const mistake = clip(error.message, LONGEST_MISTAKE)
      if (corrected) throw new Error(`The model's answer was refused twice: ${mistake}`, { cause: error })
      corrected = true
      const text = prompt('orchestrator/correction', { mistake: withLabels(mistake, snapshot.candidates) })
      conversation.push(...(calls.length > 0 ? calls.map((call) => toolSays(call, text)) : [userSays(text)]))
    }
  }
}

/** Some models make a call for each matter, and those are taken together. */
async function submit(calls: ToolCall[], assessment: Assessment): Promise<Answer[]> {
  const answers = calls
    .filter(({ toolName }) => toolName === DECIDE)
    .flatMap(({ input }) => readAnswers(input, assessment.snapshot.candidates))
  const objections = await assessment.submit(answers)
  if (objections.length > 0) throw new Mistake([...new Set(objections)].join('\n'))
  return answers
}

function lookupsOf(calls: ToolCall[], left: number) {
  if (calls.length === 0) throw new Mistake(`No tool was called. Only a call of \`${DECIDE}\` counts as an answer.`)
  if (calls.length > left) throw new Mistake(`There are at most ${MOST_LOOKUPS} lookups. Decide on what you have.`)
  return calls.map((call) => {
    const tool = LOOKUPS.get(call.toolName)
    if (!tool) throw new Mistake(`There is no tool ${JSON.stringify(call.toolName)}.`)
    return { call, tool }
  })
}

function userSays(text: string): Conversation[number] {
  return { role: 'user', content: [{ type: 'text', text }] }
}

function toolSays({ toolCallId, toolName }: ToolCall, value: string): Conversation[number] {
  return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }] }
}

/** Thinking models refuse to go on after a tool call unless they get their reasoning, or its signature, back. */
function modelSaid(content: Content): Conversation[number] {
  const parts: Extract<Conversation[number], { role: 'assistant' }>['content'] = []
  for (const part of content) {
    if (part.type === 'text' || part.type === 'reasoning') parts.push(part)
    if (part.type === 'tool-call') {
      parts.push({ ...part, input: argumentsOf(part), providerOptions: part.providerMetadata })
    }
  }
  return { role: 'assistant', content: parts }
}

/** Servers refuse a conversation that holds arguments which are not JSON. */
function argumentsOf({ input }: ToolCall): unknown {
  try {
    return JSON.parse(input)
  } catch {
    return {}
  }
}
