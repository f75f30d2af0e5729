import type { Status } from '../../api/types.ts'
import { tokens } from '../../domain/usage.ts'
import { connect } from '../client.ts'
import { needText, remedy, standing } from '../describe.ts'
import { EXIT, type ExitCode } from '../exit.ts'
import { commandLine, type Options } from '../options.ts'
import { problemLines } from '../terminal/findings.ts'
import { compact, counted } from '../terminal/quantities.ts'
import { cut, details } from '../terminal/table.ts'
import { bold, cyan, dim, green, indented, present, red, section, type Text, yellow } from '../terminal/text.ts'

const LONGEST_NEED = 200

export default async function status(options: Options): Promise<ExitCode> {
  const client = await connect(options)
  const answer = await client.call('GET /api/status')
  present(options, answer, () => [
    [headline(answer), dim(`  ${client.url}  version ${answer.version}`)],
    ...figures(answer),
    ...section('Problems', problemLines(answer.problems)),
    ...section('Still missing', problemLines(answer.missing)),
    ...section('Needs a person', needLines(answer, options)),
    ...section('Not evaluated', unavailableLines(answer, options)),
    ...section('Not delivered', failedWriteLines(answer, options)),
  ])
  return answer.healthy ? EXIT.ok : EXIT.failed
}

function headline({ healthy, paused, problems }: Status): Text {
  return [healthy ? green('Healthy') : red(counted(problems.length, 'problem')), paused ? yellow(', paused') : '']
}

function figures({ stages, load, policy, tokens: { days, limit } }: Status): Text[] {
  const open = Object.entries(stages).flatMap(([stage, count]) => (count > 0 ? `${count} ${stage}` : []))
  const today = days.at(-1)
  return details([
    [dim('Tickets'), open.join(', ') || 'none open'],
    [dim('Workers'), `${load.workers} of ${load.maxWorkers}`],
    [dim('Evals'), `${load.evals} of ${load.maxEvals}, ${counted(load.queuedTriggers, 'Trigger')} queued`],
    [dim('Tokens'), `${compact(today ? tokens(today) : 0)} of ${compact(limit)} today`],
    [dim('Policy'), `${policy.mode}, version ${policy.version}`],
  ])
}

function needLines({ needsPerson }: Status, options: Options): Text[] {
  return needsPerson.flatMap((ticket) => [
    [bold(ticket.id), '  ', standing(ticket), '  ', cut(ticket.title, LONGEST_NEED)],
    indented(cut(needText(ticket), LONGEST_NEED)),
    indented(cyan(remedy(ticket, options) ?? '')),
  ])
}

function unavailableLines({ unavailable }: Status, options: Options): Text[] {
  return unavailable.flatMap(({ threadId, reason, triggers }) => [
    `${threadId}: ${reason}`,
    ...triggers.map(({ id }) => indented(cyan(commandLine(options, 'evaluate', id)))),
  ])
}

function failedWriteLines({ failedWrites }: Status, options: Options): Text[] {
  return failedWrites.flatMap(({ id, threadId, content, error }) => [
    `${threadId}: ${error}`,
    ...(content.type === 'pull-request' ? ['dismiss'] : ['resend', 'dismiss']).map((action) =>
      indented(cyan(commandLine(options, action, id))),
    ),
  ])
}
