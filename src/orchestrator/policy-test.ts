import type { Answer } from '../domain/assessment.ts'
import { type Candidate, canOnlyMeanNewWork, reasonToIgnore, workAskedFor } from '../domain/candidate.ts'
import { messageOf } from '../domain/problem.ts'
import { isBareAgreement, isStopCommand } from '../domain/trigger.ts'
import type { Usage } from '../domain/usage.ts'
import { type Case, type Label, readCaseFile } from './case-file.ts'
import { sceneOf, ticketIdOf } from './case-scene.ts'
import { dryRun, inParallel, type RunOptions } from './dry-run.ts'
import type { Archive } from './lookups.ts'
import { type ModelAccess, ModelOutage } from './model.ts'
import type { Snapshot } from './snapshot.ts'

export interface CaseResult {
  name: string
  line: number
  passed: boolean
  expected: string
  /** The label of what was answered, with what is wrong in its details; or `error`. */
  got: string
  reason: string
  basis: 'gate' | 'model'
}

export interface PolicyTest {
  model: string
  total: number
  passed: number
  usage: Usage
  /** In the order of the file. */
  results: CaseResult[]
  misses: CaseResult[]
}

const EMPTY_ARCHIVE: Archive = { triggersBefore: async () => [], search: async () => [] }

/** Runs labelled examples against the configured model. It needs no service and no database. */
export async function testPolicy(path: string, access: ModelAccess, options: RunOptions = {}): Promise<PolicyTest> {
  const { config, secrets } = access
  const file = await readCaseFile(path, config.policy.rules)
  const usage = { input: 0, cached: 0, output: 0 }
  const results: CaseResult[] = []
  await inParallel(
    [...file.cases.entries()],
    config.orchestrator.maxParallel,
    options,
    async ([i, example], signal) => {
      const snapshot = sceneOf(example, file, Date.now())
      const settled = settleByGate(snapshot.candidates[0], snapshot)
      const { name, line } = example
      const result = { name, line, expected: example.expect.join(' or '), basis: settled ? 'gate' : 'model' } as const
      try {
        const answers = settled ? [settled] : await dryRun(access, { snapshot, archive: EMPTY_ARCHIVE, usage, signal })
        results[i] = { ...result, ...judge(example, answers) }
      } catch (error) {
        if (error instanceof ModelOutage) throw error
        results[i] = { ...result, passed: false, got: 'error', reason: secrets.mask(messageOf(error)) }
      }
    },
  )
  const misses = results.filter(({ passed }) => !passed)
  const total = results.length
  return { model: config.model.orchestrator, total, passed: total - misses.length, usage, results, misses }
}

/** What the service decides with no model call is not put to the model here either. */
function settleByGate(candidate: Candidate, { policy, tickets }: Snapshot): Answer | undefined {
  const { trigger, admission, purpose } = candidate
  const common = { triggers: [trigger.id], rules: [] }
  if (purpose === 'stop') {
    if (admission.strength !== 'explicit' || isBareAgreement(trigger)) {
      return { ...common, action: 'ignore', reason: 'It goes to its Ticket, with no stop check.' }
    }
    const owners = tickets.filter(({ relation }) => relation === 'owns this Thread').map(({ ticket }) => ticket.id)
    if (isStopCommand(trigger)) return { ...common, action: 'stop', tickets: owners, reason: 'A stop command.' }
  }
  const reason = reasonToIgnore(candidate, policy)
  if (reason) return { ...common, action: 'ignore', reason }
  if (tickets.length > 0 || !canOnlyMeanNewWork(candidate)) return undefined
  return { ...common, action: 'accept', ...workAskedFor(trigger), reason: 'It can only mean new work.' }
}

function labelOf(answers: Answer[]): Label {
  const [answer, ...others] = answers
  if (!answer || others.length > 0) return 'stop-and-accept'
  return answer.action === 'ignore' && answer.reply ? 'reply' : answer.action
}

function judge(example: Case, answers: Answer[]): Pick<CaseResult, 'passed' | 'got' | 'reason'> {
  const label = labelOf(answers)
  const flaws = answers.flatMap((answer) => flawsOf(example, answer))
  return {
    passed: example.expect.includes(label) && flaws.length === 0,
    got: [label, ...flaws].join(', '),
    reason: answers.map(({ reason }) => reason).join(' '),
  }
}

function flawsOf({ rule, ticket, repository, scopeHas, scopeLacks }: Case, answer: Answer): string[] {
  if (answer.action === 'ignore') return []
  if (answer.action !== 'accept') {
    const named = answer.action === 'stop' ? answer.tickets : [answer.ticket]
    return ticket && named.some((id) => id !== ticketIdOf(ticket)) ? [`of another Ticket than ${ticket}`] : []
  }
  const has = (words: string) => answer.scope.toLowerCase().includes(words.toLowerCase())
  const matched = answer.rules.some((verdict) => verdict.rule === rule && verdict.matches)
  return [
    ...(rule && !matched ? [`not under the rule ${rule}`] : []),
    ...(repository && answer.repository && answer.repository.name !== repository ? [`not in ${repository}`] : []),
    ...scopeHas.filter((words) => !has(words)).map((words) => `without "${words}" in the scope`),
    ...scopeLacks.filter(has).map((words) => `with "${words}" in the scope`),
  ]
}
