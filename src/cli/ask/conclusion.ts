import { dirname, isAbsolute, relative } from 'node:path'
import type { Decision, TicketDetail } from '../../api/types.ts'
import { OPERATOR } from '../../config/parse.ts'
import type { Config } from '../../config/schema.ts'
import { repositoryOf } from '../../sources/inbox/repository.ts'
import { needText, remedy, standing } from '../describe.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import { commandLine, type Options, shellLine } from '../options.ts'
import { problemLines } from '../terminal/findings.ts'
import { details } from '../terminal/table.ts'
import { bold, cyan, dim, inform, print, printJson, type Text } from '../terminal/text.ts'
import type { Followed } from './follow.ts'

interface Result extends Followed {
  triggerId: string
  source: string
  thread: string
}

interface Setting {
  options: Options & { source?: string }
  config: Config
  /** The service was running before this command, and goes on after it. */
  stays: boolean
}

interface Verdict {
  code: ExitCode
  lines: Text[]
}

/** Says how a request ended and what can be done next. */
export function conclude(result: Result, setting: Setting): ExitCode {
  const { options } = setting
  const { code, lines } = verdictOf(result, setting)
  if (options.json) {
    printJson(result)
    return code
  }
  if (result.ticket?.head) print('', ...branchLines(result.ticket, setting.config))
  const source = options.source === undefined ? [] : ['--source', options.source]
  const next = commandLine(options, 'ask', ...source, '--thread', result.thread, 'TEXT')
  inform('', ...lines, [dim(result.ticket?.needs === 'question' ? 'Answer with: ' : 'Continue with: '), cyan(next)])
  return code
}

function verdictOf(result: Result, setting: Setting): Verdict {
  const { ticket, decision } = result
  const { stays } = setting
  const later = stays ? 'by itself' : 'with the next `start` or `ask`'
  switch (result.end) {
    case 'interrupted':
      return { code: EXIT.interrupted, lines: [`The work goes on ${later}. To end it, continue with "stop".`] }
    case 'paused':
      return {
        code: EXIT.needsPerson,
        lines: [
          `The service is paused. The request is kept, and goes on after ${stays ? '' : '`start` and '}\`resume\`.`,
        ],
      }
    case 'problem':
      return {
        code: EXIT.failed,
        lines: [...problemLines(result.problems), `The request is kept. Once this is fixed it goes on ${later}.`],
      }
    case 'settled':
      if (decision && decision.kind !== 'accept') return decisionVerdict(decision, result, setting)
      return ticket ? ticketVerdict(ticket, result, setting) : { code: EXIT.refused, lines: ['It was filtered out'] }
  }
}

function decisionVerdict(decision: Decision, result: Result, { options, config }: Setting): Verdict {
  if (decision.kind === 'stop') return { code: EXIT.ok, lines: [`Stopped ${decision.ticketIds.join(', ')}`] }
  if (decision.kind === 'unavailable') {
    const fix = `Once the model answers, run: ${commandLine(options, 'evaluate', result.triggerId)}`
    return { code: EXIT.failed, lines: problemLines([{ message: `No Decision was made: ${decision.reason}`, fix }]) }
  }
  if (result.messages.length > 0) return { code: EXIT.ok, lines: [] }
  const message = `Ignored: ${decision.reason}`
  const fix = `Add ${OPERATOR} to policy.sources.${result.source}.allowed in ${config.file}`
  const listed = decision.triggers.every((each) => each.listed)
  return { code: EXIT.refused, lines: listed ? [message] : problemLines([{ message, fix }]) }
}

function ticketVerdict(ticket: TicketDetail, { messages }: Result, { options, stays }: Setting): Verdict {
  const lines: Text[] = [[bold(ticket.id), '  ', standing(ticket)]]
  if (ticket.needs === null) {
    const done = ticket.outcome !== 'stopped' && ticket.outcome !== 'dropped'
    return { code: done ? EXIT.ok : EXIT.refused, lines }
  }
  const need = needText(ticket)
  if (!messages.some((message) => message.includes(need))) lines.push(need)
  // An operator's actions need a service. Continuing the Thread does as much, and needs none.
  if (stays && ticket.needs !== 'question') lines.push([dim('To go on: '), cyan(remedy(ticket, options) ?? '')])
  return { code: ticket.needs === 'failed' || ticket.needs === 'undelivered' ? EXIT.failed : EXIT.needsPerson, lines }
}

function branchLines({ repository, branch }: TicketDetail, config: Config): Text[] {
  const option = repository && config.sources[repository.source]?.repository
  const rows: Text[][] = [[dim('Branch'), bold(branch)]]
  if (typeof option === 'string')
    rows.push([dim('See it'), cyan(lookAt(repositoryOf(option, dirname(config.file)).url, branch))])
  return details(rows)
}

function lookAt(url: string, branch: string): string {
  // A URL may hold a credential.
  if (!isAbsolute(url)) return `${shellLine('git', 'fetch', 'origin', branch)} && git log -p ..FETCH_HEAD`
  const folder = relative('.', url)
  return shellLine('git', ...(folder ? ['-C', folder] : []), 'log', '-p', `..${branch}`)
}
