import { withinReach } from '../domain/assessment.ts'
import type { Candidate } from '../domain/candidate.ts'
import type { Decision } from '../domain/decision.ts'
import { type ThreadId, type TicketId, type TriggerId, triggerIdOf } from '../domain/ids.ts'
import type { Policy } from '../domain/policy.ts'
import { chatOf } from '../domain/subscription.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Trigger } from '../domain/trigger.ts'
import { correlatedThreads, findThread } from '../store/queries/threads.ts'
import { triggersOn } from '../store/queries/triggers.ts'
import type { Db } from '../store/store.ts'
import { chatBefore, chatTicketsBefore, decisionsBefore, NOW, writesBefore } from '../store/reads/past.ts'
import { type SeenTicket, seeTicket, ticketsOn } from './seen-tickets.ts'

interface AgentMessage {
  threadId: ThreadId
  at: number
  text: string
}

export type Said = Trigger | AgentMessage

/** All that an Assessment is given. */
export interface Snapshot {
  policy: Policy
  candidates: Candidate[]
  now: number
  thread: { id: ThreadId; title: string | null }
  /** The Thread's latest Triggers besides the batch, and the agent's own messages, oldest first. */
  conversation: Said[]
  /** When the Thread has Triggers before those, the `seq` at which they end. */
  earlierThan: number | undefined
  decisions: Decision[]
  tickets: SeenTicket[]
  /** What was said on correlated Threads. */
  correlated: Said[]
  /** What was said elsewhere in the chat. */
  chat: Said[]
}

export interface Subject {
  threadId: ThreadId
  policy: Policy
  candidates: Candidate[]
  /** For a replay: the moment to look back from. */
  asOf?: number
}

/** Every read has a limit, so a snapshot costs the same however long the Thread is. */
const MOST = {
  triggers: 20,
  agentMessages: 8,
  decisions: 8,
  threadTickets: 20,
  otherTickets: 8,
  correlations: 3,
  perOtherThread: 4,
  chatMessages: 15,
  chatThreads: 4,
}
/** Rows read for each one kept, where most may be of no interest: receipts, or what the Gate turned away. */
const SIFTED = 3

/**
 * The Trigger at which the context ends: the batch's last request, or else its last Trigger. A request vouches only
 * for the text that existed when it was made, so later text must not find its way into a scope.
 */
export function horizonOf(candidates: Candidate[]): Trigger {
  const requests = candidates.filter(({ admission }) => admission.strength === 'explicit')
  return (requests.length > 0 ? requests : candidates)
    .map(({ trigger }) => trigger)
    .reduce((a, b) => (a.seq > b.seq ? a : b))
}

export async function takeSnapshot(db: Db, subject: Subject): Promise<Snapshot> {
  const { threadId, policy, candidates, asOf } = subject
  const batch = candidates.map(({ trigger }) => trigger)
  const moment = { seq: horizonOf(candidates).seq, time: asOf ?? NOW }
  const chat = batch.map(chatOf).find((each) => each !== null)
  const seen = new Set([...batch.map(({ id }) => id), ...(chat ? await recalledIn(db, chat, moment.time) : [])])
  const unseen = (triggers: Trigger[]) => triggers.filter(({ id }) => !seen.has(id) && seen.add(id))
  const agentOn = async (ids: ThreadId[], limit: number) =>
    (await Promise.all(ids.map((id) => agentMessages(db, id, moment.time, limit)))).flat()

  const latest = await triggersOn(db, threadId, MOST.triggers + batch.length, moment.seq)
  const others = unseen(latest)
  const recent = others.slice(-MOST.triggers)

  const related = new Set([...batch.flatMap(({ threadIds }) => threadIds), ...(await correlatedThreads(db, threadId))])
  related.delete(threadId)
  const correlations = [...related].slice(0, MOST.correlations)
  const correlated = await Promise.all(correlations.map((id) => triggersOn(db, id, MOST.perOtherThread, moment.seq)))

  const inChat = chat ? await chatBefore(db, chat, moment.seq, MOST.chatMessages) : []
  const elsewhere = unseen(inChat.filter(({ threadIds }) => threadIds[0] !== threadId))
  const chatThreads = [...new Set(elsewhere.map(({ threadIds }) => threadIds[0]))].slice(0, MOST.chatThreads)

  const decisions = await decisionsBefore(db, threadId, moment.time, MOST.decisions * SIFTED)
  return {
    policy,
    candidates,
    now: asOf ?? Date.now(),
    thread: { id: threadId, title: (await findThread(db, threadId))?.title ?? null },
    conversation: inOrder(recent, await agentOn([threadId], MOST.agentMessages)),
    earlierThan: others.length > recent.length ? recent[0]?.seq : undefined,
    decisions: decisions.filter(isTelling).slice(0, MOST.decisions).reverse(),
    tickets: await ticketsAround(db, subject, chat),
    correlated: inOrder(unseen(correlated.flat()), await agentOn(correlations, MOST.perOtherThread)),
    chat: inOrder(elsewhere.reverse(), await agentOn(chatThreads, MOST.perOtherThread)),
  }
}

/** What its sender took back must not find its way into a scope. A recall may well come after the batch. */
async function recalledIn(db: Db, chat: string, before: number): Promise<TriggerId[]> {
  return (await chatBefore(db, chat, NOW, MOST.chatMessages * SIFTED)).flatMap(({ source, signal, receivedAt }) =>
    signal?.type === 'recall' && receivedAt < before ? triggerIdOf(source, signal.eventId) : [],
  )
}

/** A "would accept" is left out too: it made no Ticket, and the model would take its matter for settled. */
function isTelling({ kind, evalId, wouldAccept }: Decision): boolean {
  return kind !== 'ignore' || (evalId !== null && wouldAccept === null)
}

function inOrder(triggers: Trigger[], agents: AgentMessage[]): Said[] {
  const arrival = (said: Said) => ('receivedAt' in said ? said.receivedAt : said.at)
  return [...triggers, ...agents].sort((a, b) => arrival(a) - arrival(b))
}

async function agentMessages(db: Db, threadId: ThreadId, before: number, limit: number): Promise<AgentMessage[]> {
  return (await writesBefore(db, threadId, before, limit * SIFTED))
    .flatMap(({ content, state, createdAt: at }) =>
      content.type === 'message' && state !== 'failed' && state !== 'discarded'
        ? { threadId, at, text: content.text }
        : [],
    )
    .slice(0, limit)
    .reverse()
}

/** A batch may hold several senders' Triggers, and what one of them is shown could end up in an answer to any. */
export function reachedBy(candidates: Candidate[], ticket: Ticket): boolean {
  return candidates.every(({ trigger }) => withinReach(trigger, ticket))
}

async function ticketsAround(db: Db, subject: Subject, chat: string | undefined): Promise<SeenTicket[]> {
  const { threadId, candidates, asOf } = subject
  const found = new Map<TicketId, SeenTicket>()
  const add = (tickets: SeenTicket[]) => {
    for (const each of tickets) if (!found.has(each.ticket.id)) found.set(each.ticket.id, each)
  }
  add(await ticketsOn(db, threadId, MOST.threadTickets, asOf))

  const pointedAt = new Set(candidates.flatMap(({ trigger }) => [...trigger.refers, ...trigger.threadIds.slice(1)]))
  const room = found.size + MOST.otherTickets
  for (const id of pointedAt) {
    if (found.size >= room) break
    const tickets = await ticketsOn(db, id, room - found.size, asOf)
    const reached = tickets.filter(({ ticket }) => reachedBy(candidates, ticket))
    add(reached.map((each) => ({ ...each, relation: 'on a Thread referred to' })))
  }

  const inChat = chat ? await chatTicketsBefore(db, chat, asOf ?? NOW, MOST.otherTickets) : []
  add(await Promise.all(inChat.map((ticket) => seeTicket(db, ticket, 'in this chat', asOf))))
  return [...found.values()]
}
