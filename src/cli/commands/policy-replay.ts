import { parse } from 'yaml'
import type { Answer, ReplayLine } from '../../api/types.ts'
import type { PolicySettings } from '../../config/schema.ts'
import { Fault } from '../../domain/problem.ts'
import { tokens } from '../../domain/usage.ts'
import { connect } from '../client.ts'
import { nameOf } from '../describe.ts'
import { EXIT, Exit } from '../exit.ts'
import { openConfig, type Options } from '../options.ts'
import { Progress } from '../terminal/progress.ts'
import { compact, counted, dateTime } from '../terminal/quantities.ts'
import { bold, dim, indented, present, section, type Text, yellow } from '../terminal/text.ts'

type Replay = Answer<'POST /api/policy/replay'>

interface ReplayOptions extends Options {
  days?: number
  limit?: number
  model: boolean
}

/** The draft is a copy of the configuration, of which only `policy` counts. Without one, the Policy in force is replayed. */
export default async function replayPolicy(draft: string | undefined, options: ReplayOptions): Promise<void> {
  const policy = draft === undefined ? undefined : await policyIn(draft)
  const client = await connect(options)
  const body = { policy, days: options.days, limit: options.limit, askModel: options.model }
  using progress = new Progress()
  const count = progress.counting('Replaying past Decisions')
  for await (const line of client.lines('POST /api/policy/replay', { body }) as AsyncIterable<ReplayLine>) {
    if ('error' in line) throw new Fault(line.error.message, 'Put that right, and replay again')
    if ('progress' in line) count(line.progress)
    if (!('result' in line)) continue
    progress.clear()
    return present(options, line.result, linesOf)
  }
  throw new Fault('The service stopped during the replay', 'Start it, and replay again')
}

async function policyIn(file: string): Promise<PolicySettings> {
  const { config, text } = await openConfig({ config: file })
  if (parse(text)?.policy) return config.policy
  throw new Exit(
    EXIT.usage,
    `${file} has no \`policy\` key`,
    'Copy the configuration, and change the Policy in the copy',
  )
}

function linesOf({ replayed, since, truncated, differences, unsettled, assessed, usage }: Replay): Text[] {
  const scope = `${truncated ? 'the latest ' : ''}${counted(replayed, 'Decision')} since ${dateTime(since)}`
  const spent =
    assessed > 0 ? ` The model was asked ${counted(assessed, 'time')}, for ${compact(tokens(usage))} tokens.` : ''
  return [
    [bold(`${differences.length} of ${scope} would differ.`), dim(`${spent} Nothing was changed.`)],
    ...section('Different', differences.flatMap(differenceLines)),
    ...section('Unsettled: these need an answer from the model', unsettled.flatMap(differenceLines)),
  ]
}

function differenceLines({ before, after, threadId, trigger, reason }: Replay['differences'][number]): Text[] {
  return [
    [yellow(`${before} → ${after}`), '  ', trigger.url ?? threadId, '  ', dim(trigger.id)],
    indented(`${nameOf(trigger.sender)}: "${trigger.excerpt}"`),
    indented(dim(reason)),
  ]
}
