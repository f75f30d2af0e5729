import { REPORT_STATUSES } from '../../src/domain/ticket.ts'
import { policyWith, sourceOf, threadNamed, TYPOS } from '../support/world.ts'
import { Broken } from './model.ts'

const THREADS = ['issue-1', 'issue-1', 'issue-2', 'issue-3', 'pull-1', 'pull-2', 'chat-1', 'chat-2', 'chat-3']
const SENDERS = ['alice', 'alice', 'alice', 'bob', 'mallory', 'mallory', 'lint[bot]', 'other[bot]', null]
const TEXTS = ['@helper fix it', '@helper fix it', '@helper also this', 'a detail', 'a detail', 'a typo', '+1']
const CELLS = {
  listedUnaddressed: ['inferred', 'ignore'],
  unlistedAddressed: ['ignore', 'inferred', 'explicit'],
  unlistedUnaddressed: ['ignore', 'inferred'],
  automatic: ['inferred', 'ignore'],
}

export function randomPolicy({ pick, chance }) {
  return policyWith({
    mode: pick(['off', 'observe', 'auto', 'auto']),
    rules: [TYPOS, { ...TYPOS, id: 'docs', enabled: chance(0.5) }].filter(() => chance(0.8)),
    allowed: ['alice', 'bob'].filter(() => chance(0.85)),
    cells: Object.fromEntries(Object.entries(CELLS).map(([cell, values]) => [cell, pick(values)])),
  })
}

function randomEvent({ world, random: { pick, chance }, events }, thread: string) {
  const from = pick(SENDERS)
  const earlier = pick(events)?.id
  const signal = pick([
    { type: 'pull-request', state: 'merged' },
    { type: 'ci', head: pick(['h1', 'h2']), passed: chance(0.5) },
    { type: 'pull-request', state: pick(['closed', 'open']) },
    from === null ? { type: 'instruction' } : { type: 'recall', eventId: earlier ?? '' },
  ])
  const more =
    from === null || chance(thread.startsWith('pull') ? 0.5 : 0.1)
      ? { kind: 'event', signal }
      : chance(0.08)
        ? { kind: 'edit' }
        : {}
  const text = more.kind === 'event' ? 'an event' : chance(0.04) ? pick(['stop', '@helper stop']) : pick(TEXTS)
  const also = sourceOf(thread) === 'hub' && chance(0.1) ? ['review-1'] : []
  const late = chance(0.1) ? { at: world.now - 20_000 } : {}
  return world.event(from, text, { thread, also, repliesTo: chance(0.2) ? earlier : undefined, ...late, ...more })
}

/** Half of these make sense. The rest cite, name and claim whatever they like. */
function randomAnswers({ random: { pick, chance }, model }, { candidates, policy }) {
  const hostile = chance(0.4)
  const anyTicket = () => pick(model.tables.tickets)?.id ?? 't-none'
  return candidates.flatMap(({ trigger, purpose }) => {
    const rules = policy.rules
      .filter((rule) => rule.enabled || (hostile && chance(0.5)))
      .map(({ id }) => ({ rule: id, matches: chance(0.6), reason: '' }))
    const others = hostile
      ? [pick(candidates).trigger.id, pick([...model.triggers.keys()])].filter((id) => id !== trigger.id && chance(0.3))
      : []
    const common = { triggers: [trigger.id, ...others], reason: 'Simulated.', rules }
    const accept = { ...common, action: 'accept', title: 'Work', scope: 'Work.' }
    const stop = { ...common, action: 'stop', tickets: [anyTicket()] }
    const ignore = { ...common, action: 'ignore', reply: chance(0.1) ? 'Hello.' : undefined }
    if (purpose === 'stop' && !hostile) return pick([[ignore], [ignore], [ignore], [ignore], [stop], [stop, accept]])
    if (!hostile) return pick([[accept], [accept], [ignore], [{ ...common, action: 'attach', ticket: anyTicket() }]])
    return pick([[accept], [accept], [accept, accept], [stop, accept], [accept, ignore], []])
  })
}

function takeEffect({ world, random, evaluating }, kind: string) {
  const isDue = (effect) =>
    effect.kind === kind && (effect.runAt ?? 0) <= world.now && !(kind === 'evaluate' && evaluating.has(effect.key))
  const key = random.pick(world.effects.filter(isDue))?.key
  world.effects = world.effects.filter((effect) => !(isDue(effect) && effect.key === key))
  return key
}

async function useTool({ world: { engine }, random: { pick, chance }, model }, id: string, ticketId: string) {
  const trigger = () =>
    pick(model.tables.inputs.filter((input) => input.ticketId === ticketId && input.triggerId))?.triggerId ?? 'tr-none'
  const thread = pick(THREADS)
  const publish = async () => {
    const head = pick(['h1', 'h2'])
    const { status } = await engine.clearToPush(id, head)
    if (status === 'clear') await engine.pushed(id, head, { title: 'Fix', body: '', draft: false })
  }
  await pick([
    publish,
    publish,
    () =>
      engine.report(id, {
        status: pick(REPORT_STATUSES),
        summary: 'Summary.',
        question: chance(0.15) ? 'Which?' : undefined,
      }),
    () => engine.reply(id, 'An answer.', trigger()),
    () => engine.handBack(id, trigger(), 'Not mine.'),
    () =>
      chance(0.5)
        ? engine.follow(id, sourceOf(thread), { key: thread })
        : engine.unfollow(id, threadNamed(thread), 'Noise.'),
    async () => {
      const offered = await engine.offerSteering(id)
      if (chance(0.7))
        await engine.steeringTaken(
          id,
          offered.map(({ input }) => input.id),
        )
    },
  ])()
}

/** Each step with its weight. */
export const STEPS: Record<string, [number, (run) => Promise<unknown>]> = {
  receive: [
    20,
    async (run) => {
      const thread = run.random.pick(THREADS)
      const events = Array.from({ length: run.random.pick([1, 1, 1, 2, 3]) }, () => randomEvent(run, thread))
      run.events.push(...events)
      await run.world.receive(events)
    },
  ],
  duplicate: [
    3,
    async ({ world, random, events }) => {
      const [result] = events.length > 0 ? await world.receive([random.pick(events)]) : []
      if (result && result.status !== 'duplicate') throw new Broken('an event is one Trigger')
    },
  ],
  beginEval: [
    12,
    async (run) => {
      const threadId = takeEffect(run, 'evaluate')
      const batch = threadId && (await run.world.engine.beginEval(threadId))
      if (batch) run.evaluating.set(threadId, batch)
    },
  ],
  assess: [
    14,
    async (run) => {
      const { world, random, evaluating } = run
      const batch = random.pick([...evaluating.values()])
      if (!batch) return
      const { status } = await world.engine.decide(batch.evalId, randomAnswers(run, batch))
      if (status === 'objected' && random.chance(0.7)) return
      if (status === 'objected') await world.engine.failEval(batch.evalId, 'Malformed.')
      evaluating.delete(batch.threadId)
    },
  ],
  claim: [
    10,
    async ({ world: { engine }, workers }) => {
      const claim = await engine.claimAssignment('local')
      if (claim && (await engine.beginTurn(claim.assignment.id))) workers.push(claim.assignment)
    },
  ],
  /** Workers of replaced Assignments go on sending. */
  work: [
    40,
    async (run) => {
      const { world, random, workers, model } = run
      const worker = random.pick(workers)
      if (!worker) return
      const { id, ticketId } = worker
      const retire = () => workers.splice(workers.indexOf(worker), 1)
      if (!model.tables.assignments.some((each) => each.id === id)) {
        retire()
        await world.engine.report(id, { status: 'ready', summary: 'Too late.' })
        throw new Broken('anything sent by a replaced Assignment is refused')
      }
      if (random.chance(0.5)) return useTool(run, id, ticketId)
      if (random.chance(0.15)) {
        const failure = {
          type: random.pick(['system', 'crash', 'crash', 'setup', 'budget']),
          cause: 'Simulated.',
          budget: random.pick(['day', 'ticket']),
        }
        return world.engine.interruptAssignment(id, failure)
      }
      if (random.chance(0.6)) await world.engine.report(id, { status: 'ready', summary: 'Ready.' })
      await world.engine.turnEnded(id)
      if (!(await world.engine.beginTurn(id))) retire()
    },
  ],
  write: [
    14,
    async (run) => {
      const { world, random } = run
      const threadId = takeEffect(run, 'write')
      for (let write; threadId && (write = await world.engine.beginWrite(threadId));) {
        const fate = random.next()
        if (fate < 0.1) await world.engine.writeDelayed(write.id, 'Busy.', 1000)
        else if (fate < 0.2) await world.engine.writeRejected(write.id, 'Locked.')
        else
          await world.engine.writeSent(write.id, { thread: { key: random.pick(['pull-1', 'pull-2']) }, address: null })
      }
    },
  ],
  wake: [2, async (run) => run.world.engine.wakeTicket(takeEffect(run, 'wake') ?? 't-none')],
  operate: [
    4,
    async (run) => {
      const {
        world: { engine },
        random: { pick },
        model,
      } = run
      const id = pick(model.tables.tickets)?.id ?? 't-none'
      await pick([
        () => engine.stopTicket(id),
        () => engine.retryTicket((run.mayResume = id)),
        () => engine.tellTicket((run.mayResume = id), 'Go on.'),
        () => engine.approveTicket(id),
        () => engine.evaluateAgain(pick([...model.triggers.keys()]) ?? 'tr-none'),
        () => engine.dropSubscriptions(threadNamed(pick(THREADS))),
      ])()
    },
  ],
  pause: [
    2,
    async (run) => {
      run.paused = !run.paused && run.random.chance(0.2)
      await (run.paused ? run.world.engine.pause() : run.world.engine.unpause())
    },
  ],
  changePolicy: [
    2,
    async (run) => {
      run.world.listening = run.random.chance(0.9)
      await run.world.engine.adoptPolicy((run.policy = randomPolicy(run.random)))
    },
  ],
  /** An effect whose handler had not finished is still in the queue. */
  restart: [
    1,
    async ({ world, evaluating }) => {
      for (const key of evaluating.keys()) world.effects.push({ kind: 'evaluate', key })
      evaluating.clear()
      await world.restart()
    },
  ],
  jumpClock: [2, async ({ world, random }) => (world.now += random.pick([600_000, 600_000, 86_400_000, -3_600_000]))],
}
