import type { Candidate } from '../domain/candidate.ts'
import { gate, situationOf } from '../domain/gate.ts'
import { digest, threadIdOf, type TicketId, triggerIdOf } from '../domain/ids.ts'
import type { Policy } from '../domain/policy.ts'
import { visibleCharacters } from '../domain/text.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Actor, Trigger } from '../domain/trigger.ts'
import type { Case, CaseFile } from './case-file.ts'
import type { SeenTicket } from './seen-tickets.ts'
import type { Said, Snapshot } from './snapshot.ts'

const SOURCE = 'example'
const THREAD = threadIdOf(SOURCE, 'this')
const MINUTE_MS = 60_000

/** Says nothing of the Ticket, as a real id does not. */
export function ticketIdOf(name: string): TicketId {
  return `t-${digest(name).slice(0, 8)}` as TicketId
}

function actorOf(name: string | null): Actor {
  return name === null ? { type: 'none' } : { type: name.endsWith('[bot]') ? 'bot' : 'person', id: name, name }
}

/** Admits everyone, as inferred at least: it is the model's judgment that is being tested. */
function policyOf({ rules, listed }: CaseFile): Policy {
  const members = listed.map((id) => ({ id, name: id }))
  const admission = { '*': { unlistedAddressed: 'inferred', unlistedUnaddressed: 'inferred' } } as const
  return {
    mode: 'auto',
    rules: rules.map((rule) => ({ ...rule, name: rule.name ?? rule.id })),
    sources: { [SOURCE]: { allowed: members, bots: members, sync: null, admission } },
  }
}

/** The snapshot that the service would take if the case really happened. */
export function sceneOf(example: Case, file: CaseFile, now: number): Snapshot & { candidates: [Candidate] } {
  const { chat, earlier, owner, handedBack } = example
  const policy = policyOf(file)
  const repositories = (example.repositories ?? file.repositories).map((name) => ({ source: SOURCE, name }))
  const triggerOf = (from: string | null, text: string, seq: number): Trigger => {
    const at = now - (earlier.length - seq) * MINUTE_MS
    return {
      id: triggerIdOf(SOURCE, String(seq)),
      seq,
      source: SOURCE,
      eventId: String(seq),
      kind: from === null ? 'event' : 'message',
      at,
      receivedAt: at,
      actor: actorOf(from),
      addressed: text.startsWith('@'),
      text: visibleCharacters(text),
      reception: { scope: SOURCE, everything: true },
      chat,
      repositories,
      threadIds: [THREAD],
      refers: [],
    }
  }
  const said = earlier.map(({ from, text }, seq): Said => {
    const trigger = triggerOf(from, text, seq)
    return from === 'agent' ? { threadId: THREAD, at: trigger.at, text } : trigger
  })
  const trigger = {
    ...triggerOf(example.from, example.text, earlier.length),
    addressed: example.addressed && example.from !== null,
    subject: example.subject,
  }

  const seen = (name: string, relation: SeenTicket['relation']) => seenTicketOf(name, file, trigger, relation)
  const owned = owner !== undefined && file.tickets[owner]?.state !== 'stopped'
  const situation = situationOf(trigger, { owned, pushed: false })
  const candidate: Candidate = {
    trigger,
    situation,
    admission: gate(policy, trigger.actor, situation),
    purpose: situation.followUp && !handedBack ? 'stop' : 'work',
    handBacks: owner && handedBack ? [{ ticketId: ticketIdOf(owner), reason: handedBack }] : [],
  }
  return {
    policy,
    candidates: [candidate],
    now,
    thread: { id: THREAD, title: example.subject?.title ?? null },
    conversation: said,
    earlierThan: undefined,
    decisions: [],
    tickets: [
      ...(owner ? seen(owner, owned ? 'owns this Thread' : 'on this Thread') : []),
      ...example.nearby.flatMap((name) => seen(name, chat ? 'in this chat' : 'on a Thread referred to')),
    ],
    correlated: [],
    chat: [],
  }
}

function seenTicketOf(name: string, file: CaseFile, trigger: Trigger, relation: SeenTicket['relation']): SeenTicket[] {
  const given = file.tickets[name]
  if (!given) return []
  const { title, scope = title, state, pullRequest: url, report } = given
  const received = { ...situationOf(trigger, { owned: false, pushed: false }), row: 'listed-person' } as const
  const createdAt = trigger.at - 5 * MINUTE_MS
  // Only what an Assessment is shown and checked against. The rest of a Ticket concerns its execution.
  const ticket: Partial<Ticket> = {
    id: ticketIdOf(name),
    title,
    state: state === 'open' ? 'open' : 'ended',
    outcome: ({ open: null, ended: 'completed', stopped: 'stopped' } as const)[state],
    mandate: { policyVersion: '', scope, strength: 'explicit', rules: [], sender: actorOf(given.by), received },
    mandateStatus: state === 'stopped' ? 'withdrawn' : 'standing',
    threadId: relation.endsWith('this Thread') ? THREAD : threadIdOf(SOURCE, digest(name).slice(-6)),
    repository: trigger.repositories?.[0] ?? null,
    pullRequests: url ? [{ branch: name, state: state === 'open' ? 'open' : 'merged', at: createdAt, url }] : [],
    createdAt,
  }
  return [
    { ticket: ticket as Ticket, relation, lastReport: report ? { status: 'progress', summary: report } : undefined },
  ]
}
