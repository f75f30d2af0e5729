import type { Message, ModelRequest } from '../../src/standins/model/conversation.ts'
import { type Answer, bash, call, say, type Script } from '../../src/standins/model/script.ts'
import { assessing } from '../orchestrator/scripted.ts'

/**
 * Everything that a person writes has a mark, such as `[change 7]`, and what the agent writes back names it as
 * `change-7`. A `change` or a `question` is a request; a `fix` or a `note` follows one; a `greeting` needs no Ticket,
 * and a `remark` no answer.
 */
const MARK = /\[(change|question|fix|note|greeting|remark) (\w+)\]/
const QUOTED = /<quoted trigger="(tr-\w+)"([^>]*)>([^]*?)<\/quoted>/g
const NEW_INPUTS = /^(New Inputs:|These Inputs arrived)/m

export const SCHEDULED = '[question scheduled]'

/** The model of a run, in both its roles. `surprised` hears of each tool result that the worker did not hope for. */
export function chaosScript(surprised: (result: string) => void): Script {
  return assessing(
    ({ text, purpose }) => {
      const [, kind, number] = MARK.exec(text) ?? []
      const name = `${kind}-${number}`
      if (purpose !== 'work') return {}
      if (kind === 'change' || kind === 'question') return { action: 'accept', title: name, scope: name }
      return kind === 'greeting' ? { reply: `Hello ${name}` } : {}
    },
    (request) => work(request, surprised),
  )
}

interface Matter {
  kind: string
  name: string
  trigger: string
  /** Only what the conversation holds from here on counts as done for it. */
  since: number
}

/** For a third of the matters the worker starts over after each interruption, and so repeats what it has said. */
function mattersOf(messages: Message[]): Matter[] {
  const matters = new Map<string, Matter>()
  for (const [since, { role, text }] of messages.entries()) {
    if (role !== 'user' || !NEW_INPUTS.test(text)) continue
    for (const [, trigger, , quoted] of text.slice(text.search(NEW_INPUTS)).matchAll(QUOTED)) {
      const [mark, kind, number] = MARK.exec(quoted) ?? []
      if (!mark || kind === 'remark' || (matters.has(trigger) && Number(number) % 3 !== 0)) continue
      matters.set(trigger, { kind, name: `${kind}-${mark === SCHEDULED ? trigger : number}`, trigger, since })
    }
  }
  return [...matters.values()]
}

function stepsFor({ kind, name, trigger }: Matter): Answer[] {
  const change = [
    bash(`echo ${name} > ${name}.txt && git add . &&
      { git diff --cached --quiet || git commit -qm ${name}; } && echo Committed`),
    call('publish', { title: 'A change', body: `Up to ${name}` }),
  ]
  if (kind === 'change') return [call('acknowledge', { trigger, text: `On ${name}` }), ...change]
  if (kind === 'fix') return change
  return kind === 'note' ? [call('reply', { trigger, text: `About ${name}` })] : []
}

const WENT_WELL = /^(Your message is on its way|That was already sent|Committed|Pushed \w+ to|The Report is recorded)/m
const HELD = /^Nothing was pushed yet/
const CUT_SHORT = /^The tool call was interrupted/

function isDone(messages: Message[], step: Answer, since: number): boolean {
  const wanted = JSON.stringify(step.calls[0].args)
  return messages.some(
    ({ calls }, i) => i > since && JSON.stringify(calls[0]?.args) === wanted && WENT_WELL.test(messages[i + 1]?.text),
  )
}

/** It keeps no state but the conversation, as a real model does. */
function work({ messages }: ModelRequest, surprised: (result: string) => void): Answer {
  const prompted = messages.findLastIndex(({ role }) => role === 'user')
  const results = messages.slice(prompted).filter(({ role }) => role === 'tool')
  const result = results.at(-1)?.text
  if (result?.includes('The Report is recorded')) return say('Done.')
  const waiting = call('report', { status: 'waiting', summary: 'Nothing to tell.' })
  if (result && HELD.test(result)) return waiting

  const matters = mattersOf(messages)
  const summary = `Done with ${matters.map(({ name }) => name).join(' ')}`
  const steps = matters.flatMap((matter) => stepsFor(matter).map((step) => ({ step, since: matter.since })))
  if (matters.length > 0) {
    const since = Math.max(...matters.map((matter) => matter.since))
    steps.push({ step: call('report', { status: 'ready', summary }), since })
  }
  const next = steps.find(({ step, since }) => !isDone(messages, step, since))?.step ?? waiting
  if (!result || WENT_WELL.test(result) || CUT_SHORT.test(result)) return next
  surprised(result)
  return { ...next, delayMs: 500 }
}
