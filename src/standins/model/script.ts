import type { Message, ModelRequest, ToolCall } from './conversation.ts'

export interface Answer {
  text?: string
  calls?: ToolCall[]
  /** `input` includes `cached`. Default: estimated from the length. */
  usage?: { input: number; cached: number; output: number }
  /** The wait before the first byte. */
  delayMs?: number
  /** The connection is cut after the first piece of the answer. */
  broken?: boolean
}

export interface Failure {
  status: number
  message: string
  retryAfterSeconds?: number
}

export type Reply = Answer | Failure
export type Script = (request: ModelRequest) => Reply | Promise<Reply>

export const say = (text: string): Answer => ({ text })
export const call = (name: string, args: object = {}): Answer => ({ calls: [{ name, args }] })
export const bash = (command: string, more: object = {}): Answer =>
  call('bash', { command, description: 'Run a command', ...more })
export const fail = (status: number, message = `Scripted failure ${status}`): Failure => ({ status, message })

export interface Cue extends ModelRequest {
  /** The text of the message that opened the scene. */
  cue: string
  /** The newest tool result, or '' when there is none. */
  result: string
}

export type Step = Reply | ((cue: Cue) => Reply | Promise<Reply>)

export interface Scene {
  /** Looked for in the user messages. */
  when: string | RegExp
  steps: Step[]
}

/** What DSH puts in place of the result of a call that a crash cut short. */
const CUT_SHORT = /^The tool call was interrupted/

function opens({ when }: Scene, { role, text }: Message): boolean {
  return role === 'user' && (typeof when === 'string' ? text.includes(when) : text.search(when) >= 0)
}

function stepsTaken(messages: Message[]): number {
  return messages.filter((message, i) => message.role === 'assistant' && !CUT_SHORT.test(messages[i + 1]?.text ?? ''))
    .length
}

function play(step: Step, request: ModelRequest, opening: Message | undefined): Reply | Promise<Reply> {
  if (typeof step !== 'function') return step
  return step({ ...request, cue: opening?.text ?? '', result: request.results.at(-1) ?? '' })
}

/**
 * Plays the scene opened by the newest user message that opens one (the first that fits), a step per request.
 * The place in it is read off the conversation, so one script serves any number of Sessions and outlives restarts.
 */
export function scenes(all: Scene[], otherwise: Reply = say('Done.')): Script {
  return (request) => {
    for (const [index, message] of [...request.messages.entries()].reverse()) {
      const scene = all.find((each) => opens(each, message))
      if (!scene) continue
      return play(scene.steps[stepsTaken(request.messages.slice(index))] ?? otherwise, request, message)
    }
    return otherwise
  }
}

/** One scene that runs from the start of the conversation, whatever is said in it. */
export function steps(...all: Step[]): Script {
  return (request) => {
    const opening = request.messages.find((message) => message.role === 'user')
    return play(all[stepsTaken(request.messages)] ?? say('Done.'), request, opening)
  }
}

/** Gives these replies to the first requests, one each, and then follows the script. */
export function after(first: Reply[], script: Script): Script {
  const left = [...first]
  return (request) => left.shift() ?? script(request)
}
