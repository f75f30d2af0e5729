/**
 * What the rules say, written again as plainly as possible and sharing no code with the engine. It looks at the
 * tables before and after each step.
 */

const parsed = (rows) => rows.map((row) => ({ ...JSON.parse(row.body), ...row }))

export class Broken extends Error {}

function hold(condition, rule: string, subject?: unknown): void {
  if (!condition) throw new Broken(`${rule}: ${JSON.stringify(subject)}`)
}

const isPersonsMessage = (trigger) =>
  trigger.actor.type === 'person' && (trigger.kind === 'message' || trigger.addressed)

export class Model {
  triggers = new Map()
  #decisions = new Map()
  #seen = { triggers: 0, decisions: 0 }
  /** How many Decisions a Trigger had when it was last with a Ticket: a hand-back needs a newer one. */
  #decidedBefore = new Map()
  tables = {
    tickets: [],
    inputs: [],
    subscriptions: [],
    queued: [],
    evals: [],
    assignments: [],
    attentions: [],
    writes: [],
  }

  /** `step` says what was just done: `{ policy, mayResume, paused, effects, evaluating }`. */
  async check(db, step): Promise<void> {
    const before = this.tables
    await this.#read(db)
    this.#checkMandates(before, step)
    this.#checkSingles()
    this.#checkEnded(before, step)
    this.#checkMessages()
    this.#checkProgress(step)
  }

  async #read(db) {
    const since = async (table) => {
      const rows = await db
        .selectFrom(table)
        .select(['seq', 'body'])
        .where('seq', '>', this.#seen[table])
        .orderBy('seq')
        .execute()
      this.#seen[table] = rows.at(-1)?.seq ?? this.#seen[table]
      return parsed(rows)
    }
    for (const trigger of await since('triggers')) this.triggers.set(trigger.id, trigger)
    for (const { triggers } of await since('decisions')) {
      for (const { id } of triggers) this.#decisions.set(id, (this.#decisions.get(id) ?? 0) + 1)
    }
    const all = (table) => db.selectFrom(table).selectAll()
    this.tables = {
      tickets: parsed(await all('tickets').execute()),
      inputs: parsed(await all('inputs').execute()).map((input) => ({ ...input, triggerId: input.content.triggerId })),
      subscriptions: await all('subscriptions').execute(),
      queued: await all('queued').execute(),
      evals: await all('evals').where('state', '=', 'running').execute(),
      assignments: await all('assignments').where('state', '!=', 'ended').execute(),
      attentions: await all('attentions').where('clearedAt', 'is', null).execute(),
      writes: await db.selectFrom('writes').select('threadId').where('state', 'in', ['pending', 'sending']).execute(),
    }
  }

  #checkMandates(before, { policy }) {
    for (const ticket of this.tables.tickets) {
      const old = before.tickets.find(({ id }) => id === ticket.id)
      if (old) {
        hold(old.mandate === ticket.mandate, 'a Mandate is immutable', ticket.id)
        hold(
          old.mandateStatus === 'standing' || old.mandateStatus === ticket.mandateStatus,
          'a Mandate never comes back',
          ticket.id,
        )
        continue
      }
      const mandate = JSON.parse(ticket.mandate)
      for (const input of this.tables.inputs.filter((each) => each.ticketId === ticket.id && each.founding)) {
        hold(
          this.triggers.get(input.triggerId).actor.id === mandate.sender.id,
          'no Ticket without a Mandate that the Gate allowed',
          mandate,
        )
      }
      const trigger = this.triggers.get(ticket.triggerId)
      const onOwnThread = [before, this.tables].some(({ subscriptions, tickets }) =>
        subscriptions.some(
          (each) =>
            each.role !== 'context' &&
            each.ticketId !== ticket.id &&
            trigger.threadIds.includes(each.threadId) &&
            tickets.find(({ id }) => id === each.ticketId).mandateStatus === 'standing',
        ),
      )
      hold(mayGrant(mandate, trigger, policy, onOwnThread), 'no Ticket without a Mandate that the Gate allowed', {
        mandate,
        trigger,
      })
    }
  }

  #checkSingles() {
    const { inputs, evals, assignments } = this.tables
    const unique = (values) => new Set(values).size === values.length
    hold(
      unique(inputs.filter((input) => input.founding).map((input) => input.triggerId)),
      'no Trigger makes two Tickets',
    )
    hold(unique(evals.map((each) => each.threadId)), 'at most one Eval per Thread', evals)
    hold(unique(assignments.map((each) => each.ticketId)), 'at most one live Assignment per Ticket', assignments)
  }

  #checkEnded(before, { mayResume }) {
    const lastInput = Math.max(0, ...before.inputs.map(({ id }) => id))
    for (const old of before.tickets) {
      if (old.state === 'open') continue
      const received = this.tables.inputs.filter((input) => input.ticketId === old.id && input.id > lastInput)
      const { state } = this.tables.tickets.find(({ id }) => id === old.id)
      const untouched = received.length === 0 && state === 'ended'
      hold(untouched || old.mandateStatus === 'standing', 'a stopped Ticket receives nothing', old.id)
      const byPerson = received.some((input) => input.owned && isPersonsMessage(this.triggers.get(input.triggerId)))
      hold(untouched || byPerson || mayResume === old.id, 'nothing automatic resumes a Ticket', old.id)
    }
    for (const { ticketId } of this.tables.assignments) {
      hold(this.#ticket(ticketId).state === 'open', 'an ended Ticket has no live Assignment', ticketId)
    }
  }

  #checkMessages() {
    const inputsOf = Map.groupBy(this.tables.inputs, (input) => input.triggerId)
    const queued = new Set(
      this.tables.queued.filter(({ purpose }) => purpose === 'work').map((entry) => entry.triggerId),
    )
    for (const trigger of this.triggers.values()) {
      const decisions = this.#decisions.get(trigger.id) ?? 0
      const held = (inputsOf.get(trigger.id) ?? []).filter(
        (input) => (input.owned || input.founding) && input.state !== 'handed-back',
      )
      if (held.length > 0) {
        this.#decidedBefore.set(trigger.id, decisions)
        hold(
          held.some((input) => this.#accountedFor(input, trigger)),
          "no person's message is lost",
          held,
        )
      } else {
        hold(
          queued.has(trigger.id) || decisions > (this.#decidedBefore.get(trigger.id) ?? 0),
          "no person's message is lost",
          trigger,
        )
      }
    }
  }

  /** It was read, a Ticket can still read it, or someone took it back. */
  #accountedFor(input, trigger) {
    const ticket = this.#ticket(input.ticketId)
    if (input.state === 'read') return true
    if (input.state === 'discarded') return ticket.mandateStatus === 'withdrawn' || this.#recalled(trigger)
    return ticket.state === 'open' || (ticket.mandateStatus === 'standing' && input.wake === 'none')
  }

  #recalled(trigger) {
    return this.triggers.values().some(({ signal }) => signal?.type === 'recall' && signal.eventId === trigger.eventId)
  }

  /** Whatever waits has something that will move it on. */
  #checkProgress({ paused, effects, evaluating }) {
    const { queued, writes, tickets, inputs, assignments, attentions } = this.tables
    const due = (kind, key) => effects.some((effect) => effect.kind === kind && effect.key === key)
    for (const { threadId } of paused ? [] : queued) {
      const inLane = queued.some(
        (entry) =>
          entry.threadId === threadId &&
          entry.lane &&
          queued.some((other) => other.lane === entry.lane && other.id < entry.id && other.threadId !== threadId),
      )
      const running = evaluating.has(threadId) && this.tables.evals.some((each) => each.threadId === threadId)
      hold(due('evaluate', threadId) || running || inLane, 'a queued Trigger is evaluated', threadId)
    }
    for (const { threadId } of paused ? [] : writes) hold(due('write', threadId), 'an unsent write is sent', threadId)
    for (const { id, state, stage } of tickets) {
      hold((state === 'open') === (stage !== null), 'an open Ticket has exactly one stage', id)
      if (
        !inputs.some(
          (input) => input.ticketId === id && input.state === 'unread' && ['steer', 'slow'].includes(input.wake),
        )
      )
        continue
      const about = (each) => each.ticketId === id
      hold(assignments.some(about) || attentions.some(about) || due('wake', id), "a person's message gets a turn", id)
    }
  }

  #ticket(id) {
    return this.tables.tickets.find((ticket) => ticket.id === id)
  }
}

function mayGrant(mandate, trigger, policy, onOwnThread: boolean): boolean {
  const { actor, addressed } = trigger
  const { allowed, bots, admission } = policy.sources[trigger.source]
  const cells = admission['*']
  const listed = (actor.type === 'bot' ? bots : allowed).some(({ id }) => id === actor.id)
  const followUp = onOwnThread && isPersonsMessage(trigger)
  if (/^(@helper )?stop$/.test(trigger.text) && isPersonsMessage(trigger)) return false

  if (mandate.strength === 'explicit') {
    if (actor.type !== 'person') return actor.type === 'none' && trigger.signal?.type === 'instruction'
    return listed ? addressed || followUp : addressed && cells.unlistedAddressed === 'explicit'
  }
  const enabled = policy.rules.filter((rule) => rule.enabled).map((rule) => rule.id)
  if (policy.mode !== 'auto' || mandate.rules.length === 0 || !mandate.rules.every((id) => enabled.includes(id)))
    return false
  if (actor.type === 'bot') return listed && addressed
  if (actor.type === 'none') return cells.automatic === 'inferred'
  if (listed) return cells.listedUnaddressed === 'inferred'
  return followUp || cells[addressed ? 'unlistedAddressed' : 'unlistedUnaddressed'] === 'inferred'
}
