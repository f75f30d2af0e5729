import type { Context } from '../context.ts'
import type { DecisionId, ThreadId, TriggerId } from '../domain/ids.ts'
import { type Policy, policyVersion } from '../domain/policy.ts'
import { messageOf, Refusal } from '../domain/problem.ts'
import { type Actor, isPersonsMessage } from '../domain/trigger.ts'
import { DAY_MS, type Usage } from '../domain/usage.ts'
import { dryRun, inParallel, type RunOptions } from './dry-run.ts'
import { excerpt } from './excerpt.ts'
import { type ReadRepositoryFile, storeArchive } from './lookups.ts'
import { ModelOutage } from './model.ts'
import { type PastDecision, revisit } from './past-decisions.ts'
import { latestDecisions } from '../store/reads/past.ts'
import {
  admitted,
  outcomeOf,
  type ReplayOutcome,
  ruleFromAnswers,
  ruleWithoutModel,
  type Ruling,
} from './replay-ruling.ts'
import { takeSnapshot } from './snapshot.ts'

export interface ReplayOptions extends RunOptions {
  /** How many of the latest Decisions. */
  limit?: number
  days?: number
  /** `false`: what needs the model is left unsettled. */
  askModel?: boolean
  readFile?: ReadRepositoryFile
}

interface Difference extends Ruling {
  decisionId: DecisionId
  threadId: ThreadId
  at: number
  trigger: { id: TriggerId; sender: Actor; excerpt: string; url: string | null }
  before: ReplayOutcome
}

export interface Replay {
  draftVersion: string
  since: number
  replayed: number
  /** The window holds more Decisions than the limit. */
  truncated: boolean
  /** Conversations with the model. */
  assessed: number
  usage: Usage
  /** Oldest first. */
  differences: Difference[]
  /** Those that needed the model and got no answer. */
  unsettled: Difference[]
}

const MOST_REPLAYED = 5000

/** What a draft Policy would have made of past Decisions. It changes nothing in the store, not even the usage. */
export async function replay(
  context: Pick<Context, 'config' | 'secrets' | 'store'>,
  draft: Policy,
  options: ReplayOptions = {},
): Promise<Replay> {
  const { limit = 500, days = 30, askModel = true } = options
  if (!Number.isInteger(limit) || limit < 1 || limit > MOST_REPLAYED) {
    throw new Refusal('invalid', `A replay takes from 1 to ${MOST_REPLAYED} Decisions`)
  }
  if (!(days > 0)) throw new Refusal('invalid', 'A replay looks back more than 0 days')
  const { db } = context.store
  const since = Math.max(0, Math.floor(Date.now() - days * DAY_MS))
  const latest = (await latestDecisions(db, limit + 1)).filter(({ at }) => at >= since)
  const pasts = await revisit(db, latest.slice(0, limit), draft, options.signal)
  const rulings = new Map(pasts.map((past) => [past, ruleWithoutModel(past, draft)]))

  const access = { config: context.config(), secrets: context.secrets }
  const usage = { input: 0, cached: 0, output: 0 }
  const causes = new Map<PastDecision, string>()
  let bar = askModel ? undefined : 'It needs the model, which was not asked.'
  let assessed = 0
  const open = pasts.filter((past) => !rulings.get(past))
  await inParallel(open, access.config.orchestrator.maxParallel, options, async (past, signal) => {
    if (bar) return
    assessed += 1
    const { threadId, at: asOf } = past.decision
    const subject = { threadId, policy: draft, candidates: admitted(past, draft), asOf }
    try {
      const [snapshot, archive] = [await takeSnapshot(db, subject), storeArchive(db, subject, options.readFile)]
      const answers = await dryRun(access, { snapshot, archive, usage, signal })
      rulings.set(past, ruleFromAnswers(answers, subject.candidates, draft))
    } catch (error) {
      causes.set(past, access.secrets.mask(messageOf(error)))
      if (error instanceof ModelOutage && !error.passing) bar = `${error.message}. ${error.fix}`
    }
  })

  const unsettled = open
    .filter((past) => !rulings.get(past))
    .map((past) => {
      const reason = bar ?? causes.get(past) ?? ''
      return differenceOf(past, { after: 'unavailable', basis: 'model', reason, rules: [], title: null })
    })
  return {
    draftVersion: policyVersion(draft),
    since,
    replayed: pasts.length,
    truncated: latest.length > limit,
    assessed,
    usage,
    differences: differencesAmong(rulings),
    unsettled,
  }
}

/** Once the draft has accepted work on a Thread, what people write there next goes to that Ticket and starts no other. */
function differencesAmong(rulings: Map<PastDecision, Ruling | undefined>): Difference[] {
  const newlyOwned = new Set<ThreadId>()
  const differences: Difference[] = []
  for (const [past, ruling] of rulings) {
    if (!ruling || ruling.after === outcomeOf(past.decision)) continue
    const difference = differenceOf(past, ruling)
    differences.push(difference)
    if (ruling.after !== 'accept') continue
    if (newlyOwned.has(difference.threadId) && isPersonsMessage(past.candidates[0].trigger)) {
      difference.after = 'follow-up'
      difference.reason = 'It would have reached the Ticket that the draft accepts earlier on this Thread.'
    }
    newlyOwned.add(difference.threadId)
  }
  return differences
}

function differenceOf({ decision, candidates: [{ trigger }] }: PastDecision, ruling: Ruling): Difference {
  return {
    decisionId: decision.id,
    threadId: decision.threadId,
    at: decision.at,
    trigger: { id: trigger.id, sender: trigger.actor, excerpt: excerpt(trigger.text), url: trigger.url ?? null },
    before: outcomeOf(decision),
    ...ruling,
  }
}
