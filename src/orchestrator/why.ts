import type { Context } from '../context.ts'
import { gate, situationOf } from '../domain/gate.ts'
import type { ThreadId, TriggerId } from '../domain/ids.ts'
import { Refusal } from '../domain/problem.ts'
import type { Actor, Disposition, Thread, Trigger } from '../domain/trigger.ts'
import type { Source } from '../sources/contract.ts'
import { decisionsCiting } from '../store/queries/decisions.ts'
import { dispositionOf } from '../store/queries/disposition.ts'
import { inputsOfTrigger } from '../store/queries/inputs.ts'
import { findThread, wasPushed } from '../store/queries/threads.ts'
import { type Filtered, findFiltered, findTrigger, triggersOn } from '../store/queries/triggers.ts'
import { excerpt } from './excerpt.ts'
import { queuedEntries } from '../store/reads/past.ts'
import { decisionSteps, filteredStep, gateStep, inputSteps, queuedStep, receivedStep, type Step } from './why-steps.ts'

interface TriggerStory {
  id: TriggerId
  state: Disposition['state']
  at: number
  url: string | null
  sender: Actor | null
  excerpt: string | null
  steps: Step[]
}

export interface Explanation {
  reference: string
  found: 'trigger' | 'thread' | 'nothing'
  summary: string
  thread: Thread | null
  /** For a Thread, its latest, oldest first. */
  triggers: TriggerStory[]
}

interface Locator {
  get(name: string): Pick<Source, 'listedAs'> | undefined
  locate(reference: string): { triggerIds: TriggerId[]; threadIds: ThreadId[] }
}

type Reader = Pick<Context, 'store' | 'engine'>

const LONGEST_REFERENCE = 2000
const TRIGGERS_OF_A_THREAD = 10

const NEVER_SEEN =
  "may be older than the first start, be the agent's own, lie where no Source listens, or not have been polled yet"

/** What happened to a message, given its Trigger's id, its platform's id or its link; or those of a Thread. */
export async function why(reader: Reader, sources: Locator, given: string): Promise<Explanation> {
  const reference = given.trim()
  if (!reference || reference.length > LONGEST_REFERENCE || /\p{Cc}/u.test(reference)) {
    throw new Refusal('invalid', `Give a link or an id, as one line of at most ${LONGEST_REFERENCE} characters`)
  }
  const { db } = reader.store
  const { triggerIds, threadIds } = sources.locate(reference)
  const ids = [reference as TriggerId, ...triggerIds]
  const thread = await first([reference as ThreadId, ...threadIds], (id) => findThread(db, id))
  const ofOne = (story: TriggerStory, on?: Thread): Explanation => {
    return { reference, found: 'trigger', summary: summaryOf(story), thread: on ?? null, triggers: [story] }
  }

  // An issue's link stands for its first message too, but whoever pastes it asks about the whole conversation.
  const trigger = await first(ids, (id) => findTrigger(db, id))
  if (trigger && reference !== thread?.url) {
    return ofOne(await storyOf(reader, sources, trigger), await findThread(db, trigger.threadIds[0]))
  }
  const filtered = await first(ids, (id) => findFiltered(db, id))
  if (filtered && reference !== thread?.url) return ofOne(filteredStory(filtered), thread)
  if (!thread) {
    const summary = `It was never seen. It ${NEVER_SEEN}. \`dsh-superagent doctor\` checks the Sources.`
    return { reference, found: 'nothing', summary, thread: null, triggers: [] }
  }

  const latest = await triggersOn(db, thread.id, TRIGGERS_OF_A_THREAD)
  const triggers = await Promise.all(latest.map((each) => storyOf(reader, sources, each)))
  const summary = `The latest Triggers on the Thread ${thread.id}. A recent message that is missing ${NEVER_SEEN}.`
  return { reference, found: 'thread', summary, thread, triggers }
}

async function first<Id, Found>(ids: Id[], find: (id: Id) => Promise<Found | undefined>): Promise<Found | undefined> {
  for (const id of ids) {
    const found = await find(id)
    if (found) return found
  }
  return undefined
}

function summaryOf({ steps }: TriggerStory): string {
  return steps.findLast(({ type }) => type !== 'verdict')?.text ?? ''
}

function filteredStory(filtered: Filtered): TriggerStory {
  const { id, at, url = null, actor = null } = filtered
  return { id, state: 'filtered', at, url, sender: actor, excerpt: null, steps: [filteredStep(filtered)] }
}

async function storyOf({ store: { db }, engine }: Reader, sources: Locator, trigger: Trigger): Promise<TriggerStory> {
  const controls = await engine.controls()
  // The queue is read first: a Trigger only leaves it for a Decision or an Input, which are read afterwards.
  const queued = await queuedEntries(db, trigger)
  const decisions = await decisionsCiting(db, trigger)
  const inputs = await inputsOfTrigger(db, trigger.id)

  const source = sources.get(trigger.source)
  const recorded = decisions.map(({ triggers, policyVersion }) => {
    const admission = triggers.find(({ id }) => id === trigger.id)
    return admission && gateStep(trigger, source, { ...admission, policyVersion, recorded: true })
  })
  const thread = { owned: inputs.some(({ owned }) => owned), pushed: await wasPushed(db, trigger.threadIds[0]) }
  const today = gate(controls.policy, trigger.actor, situationOf(trigger, thread))
  let shown =
    recorded[0] ?? gateStep(trigger, source, { ...today, policyVersion: controls.policyVersion, recorded: false })

  const steps = [receivedStep(trigger), shown, ...inputs.filter(({ founding }) => !founding).flatMap(inputSteps)]
  for (const [index, decision] of decisions.entries()) {
    const again = recorded[index]
    if (again && again.text !== shown.text) steps.push((shown = again))
    steps.push(...decisionSteps(decision))
  }
  for (const entry of queued) steps.push(queuedStep(entry, controls.paused))

  return {
    id: trigger.id,
    state: (await dispositionOf(db, trigger)).state,
    at: trigger.at,
    url: trigger.url ?? null,
    sender: trigger.actor,
    excerpt: excerpt(trigger.text),
    steps,
  }
}
