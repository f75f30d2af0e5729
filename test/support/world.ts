import { threadIdOf, triggerIdOf } from '../../src/domain/ids.ts'
import { createEngine } from '../../src/engine/engine.ts'
import { arrivalOf } from '../../src/sources/host/arrivals.ts'
import { openAttentions } from '../../src/store/queries/attentions.ts'
import { decisionsCiting } from '../../src/store/queries/decisions.ts'
import { dispositionOf } from '../../src/store/queries/disposition.ts'
import { latestInputs } from '../../src/store/queries/inputs.ts'
import { ticketOf } from '../../src/store/queries/tickets.ts'
import { getTrigger } from '../../src/store/queries/triggers.ts'
import { writeOf } from '../../src/store/queries/writes.ts'

export const REPOSITORY = { source: 'hub', name: 'acme/widgets' }
export const TYPOS = { id: 'typos', name: 'Typos', instruction: 'Fix a typo.', enabled: true, unattended: false }

const members = (ids: string[]) => ids.map((id) => ({ id, name: id }))

/** alice and bob are listed, and so is the bot `lint[bot]`. Anyone else, such as mallory, is not. */
export function policyWith({
  mode = 'observe',
  rules = [],
  allowed = ['alice', 'bob'],
  cells = {},
}: Record<string, unknown> = {}) {
  const part = { allowed: members(allowed), bots: members(['lint[bot]']), sync: null, admission: { '*': cells } }
  return { mode, rules, sources: { hub: part, chat: part } }
}

export function actorNamed(name: string | null) {
  return name === null ? { type: 'none' } : { type: name.endsWith('[bot]') ? 'bot' : 'person', id: name, name }
}

/** A Thread whose name starts with `chat` is in a chat; any other is an issue or a pull request. */
export const sourceOf = (thread: string) => (thread.startsWith('chat') ? 'chat' : 'hub')
export const threadNamed = (thread: string) => threadIdOf(sourceOf(thread), thread)

/** The real engine and store, with a clock and effects that move only when told to. */
export class World {
  now = Date.UTC(2030, 0, 1, 12)
  limits = { tokensPerTicket: 1000, tokensPerDay: 5000, messagesPerHour: 20 }
  listening = true
  effects = []
  store
  engine
  #database
  #counter = 0

  static async open(database, policy = policyWith()) {
    const world = new World()
    world.#database = database
    await world.#start()
    await world.engine.adoptPolicy(policy)
    return world
  }

  async #start() {
    this.store = await this.#database.open()
    this.engine = createEngine(this.store, {
      effects: { enqueue: async (transaction, effect) => transaction.afterCommit(() => this.effects.push(effect)) },
      now: () => this.now,
      randomText: (length) => String(++this.#counter).padStart(length, '0'),
      limits: () => this.limits,
      listens: () => this.listening,
    })
  }

  async restart() {
    await this.store.close()
    await this.#start()
    await this.engine.recoverNode('local')
  }

  /** A message that contains `@helper` addresses the agent. Each comes a second after the last. */
  event(from: string | null, text: string, { thread = 'issue-1', also = [], ...more }: Record<string, unknown> = {}) {
    const chat = sourceOf(thread) === 'chat'
    return {
      id: `event-${++this.#counter}`,
      kind: from === null ? 'event' : 'message',
      at: (this.now += 1000),
      actor: actorNamed(from),
      addressed: text.includes('@helper'),
      text,
      threads: [thread, ...also].map((key) => ({ key })),
      channel: { address: `answer to ${text}` },
      reception: chat ? { scope: 'room', place: 'room' } : { scope: 'comments', place: REPOSITORY.name },
      repositories: [REPOSITORY],
      chat,
      ...more,
    }
  }

  async receive(events, positions?) {
    const source = sourceOf(events[0].threads[0].key)
    return this.engine.receive(
      source,
      events.map((event) => arrivalOf(source, event, () => undefined)),
      positions,
    )
  }

  /** Answers the Trigger's id. */
  async send(from: string | null, text: string, more = {}) {
    const event = this.event(from, text, more)
    await this.receive([event])
    return triggerIdOf(sourceOf(event.threads[0].key), event.id)
  }

  /** Runs one Eval, answering for each candidate with what `answer` makes of it. */
  async assess(thread: string, answer) {
    const batch = await this.engine.beginEval(threadNamed(thread))
    const answers = batch.candidates.flatMap((each) =>
      [answer(each)]
        .flat()
        .map((given) => ({ triggers: [each.trigger.id], reason: 'As scripted.', rules: [], ...given })),
    )
    return this.engine.decide(batch.evalId, answers)
  }

  /** Claims the next Assignment and begins its turn. */
  async work() {
    const { assignment } = await this.engine.claimAssignment('local')
    const turn = await this.engine.beginTurn(assignment.id)
    return {
      id: assignment.id,
      ticketId: assignment.ticketId,
      deliveries: turn.deliveries,
      texts: turn.deliveries.map(textOf),
    }
  }

  /** Reports, if given a status, and ends the turn. Answers the next turn, if one is due at once. */
  async finish({ id }, status?, more = {}) {
    if (status) await this.engine.report(id, { status, summary: `It is ${status}.`, ...more })
    await this.engine.turnEnded(id)
    const next = await this.engine.beginTurn(id)
    return next && { id, texts: next.deliveries.map(textOf) }
  }

  /** Publishes, and lets the platform open the pull request as that Thread. */
  async publish({ id }, head = 'head-1', thread = 'pull-2') {
    const { status } = await this.engine.clearToPush(id, head)
    if (status !== 'clear') return status
    const write = await this.engine.pushed(id, head, { title: 'Fix', body: 'Fixes it.', draft: false })
    await this.engine.writeSent(write.id, {
      thread: { key: thread },
      address: thread,
      url: `https://hub.test/${thread}`,
    })
    return status
  }

  /** A request by alice, worked on until it is waiting, ended, or in review as `pull-2`. */
  async ticketThatIs(how: 'waiting' | 'ended' | 'in review', more = {}) {
    await this.send('alice', '@helper fix the parser', more)
    const turn = await this.work()
    if (how === 'in review') await this.publish(turn)
    await this.finish(turn, how === 'waiting' ? 'waiting' : 'ready')
    return turn.ticketId
  }

  async tickets() {
    return (await this.store.db.selectFrom('tickets').select(['body', 'mandate']).orderBy('seq').execute()).map(
      ticketOf,
    )
  }

  /** By default, the first. */
  async ticket(id?) {
    return (await this.tickets()).find((ticket) => id === undefined || ticket.id === id)
  }

  async disposition(id) {
    return dispositionOf(this.store.db, await getTrigger(this.store.db, id))
  }

  async decisions(id) {
    return decisionsCiting(this.store.db, await getTrigger(this.store.db, id))
  }

  inputs(ticketId) {
    return latestInputs(this.store.db, ticketId, 1000)
  }

  async attentions(ticketId) {
    return (await openAttentions(this.store.db, ticketId)).map(({ kind }) => kind)
  }

  async writes() {
    return (await this.store.db.selectFrom('writes').select('body').orderBy('seq').execute()).map(writeOf)
  }

  /** What people are told, as `thread: text`. */
  async messages() {
    const writes = (await this.writes()).filter(
      ({ content, state }) => content.type === 'message' && state !== 'discarded',
    )
    return writes.map(({ channel, content }) => `${channel.threadId.split(':')[1]}: ${content.text}`)
  }
}

function textOf({ input, trigger }) {
  return trigger?.text ?? input.content.text ?? `(${input.content.note})`
}
