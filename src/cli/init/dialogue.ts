import * as clack from '@clack/prompts'
import type { z } from 'zod'
import { type Check, Fault } from '../../domain/problem.ts'
import { check } from '../../setup/check.ts'
import { EXIT, Exit } from '../exit.ts'
import { withProgress } from '../terminal/progress.ts'
import { inert } from '../terminal/text.ts'

/** The answer to a question. Ctrl-C or Escape ends the command. */
export async function answered<Value>(question: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const answer = await question
  if (typeof answer !== 'symbol') return answer as Exclude<Value, symbol>
  throw new Exit(EXIT.interrupted, 'Cancelled. Nothing was written', 'Run `dsh-superagent init` to begin again')
}

const required = (text?: string) => (text?.trim() ? undefined : 'This needs an answer')

interface Expecting {
  optional?: boolean
  /** That of the setting which the answer becomes, so that what is written is always valid. */
  schema?: z.ZodType
}

export async function askText(message: string, initialValue?: string, expecting: Expecting = {}): Promise<string> {
  const validate = (text = '') => {
    if (text.trim() === '') return expecting.optional ? undefined : required(text)
    return expecting.schema?.safeParse(text.trim()).error?.issues[0]?.message
  }
  return (await answered(clack.text({ message: inert(message), initialValue, validate }))).trim()
}

export function askYesNo(message: string, initialValue = true): Promise<boolean> {
  return answered(clack.confirm({ message: inert(message), initialValue }))
}

export async function askSecret(message: string): Promise<string> {
  const secret = clack.password({
    message,
    validate: (text) =>
      required(text) ??
      (/^[\x21-\x26\x28-\x7e]+$/.test(text?.trim() ?? '')
        ? undefined
        : 'Paste the secret alone, with no spaces or quotes'),
  })
  return (await answered(secret)).trim()
}

export function explain(...lines: string[]): void {
  clack.log.info(inert(lines.join('\n')))
}

/** Tries answers for real, and says how it went. `attempt` throws, or answers with what it found. */
export async function tried(doing: string, attempt: () => Promise<string>): Promise<boolean> {
  const result = await withProgress(doing, () => check(doing, attempt))
  if (result.ok) clack.log.success(inert(result.detail ?? doing))
  else clack.log.error(inert(`${result.detail}\nFix: ${result.fix}`))
  return result.ok
}

/** Asks until the answers work, or the person keeps them as they are. The last answers are offered again. */
export async function askUntilWorking<Answers>(
  doing: string,
  ask: (last?: Answers) => Promise<Answers>,
  attempt: (answers: Answers) => Promise<string>,
): Promise<Answers> {
  const options = [
    { value: 'change', label: 'Change the answers' },
    { value: 'again', label: 'Try again', hint: 'after fixing it elsewhere' },
    { value: 'keep', label: 'Go on regardless', hint: '`doctor` checks it later' },
  ]
  let answers = await ask()
  while (!(await tried(doing, () => attempt(answers)))) {
    const next = await answered(clack.select({ message: 'What now?', options }))
    if (next === 'keep') break
    if (next === 'change') answers = await ask(answers)
  }
  return answers
}

export function passed(checks: Check[]): void {
  for (const each of checks) if (!each.ok) throw new Fault(each.detail, each.fix)
}
