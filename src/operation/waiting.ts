import type { Context } from '../context.ts'
import type { TicketId, TriggerId } from '../domain/ids.ts'
import { isKept } from '../domain/input.ts'
import { languageOf, notice, type Notice } from '../domain/notices.ts'
import { writeIdOf } from '../engine/outbox.ts'
import { inputsOfTrigger, unreadInputs } from '../store/queries/inputs.ts'
import { listNodes, workingByNode } from '../store/queries/nodes.ts'
import { listProblems } from '../store/queries/problems.ts'
import { findTicket } from '../store/queries/tickets.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { findWrite } from '../store/queries/writes.ts'
import { listDecisions, unavailableSince } from '../store/reads/decisions.ts'
import { pendingAssignments } from '../store/reads/tickets.ts'
import { holdsUpWork } from './held-up.ts'
import { inRounds } from './rounds.ts'

const MOST_WAITING = 500
const MOST_UNAVAILABLE = 100
/** After that, the news would only puzzle. */
const UNAVAILABLE_TOLD_MS = 3_600_000
const FIRST_INPUTS = 5

/** Tells someone whose request is kept waiting why, once, where they asked. */
export function keepRequestersTold(context: Context, signal: AbortSignal): Promise<void> {
  const { config, engine, store } = context
  /** By Assignment, when its requester has waited long enough, so that a long queue is not read anew each round. */
  let dueAt = new Map<string, number>()
  let lastUnavailable: string | undefined

  async function tellQueued(now: number): Promise<void> {
    const pending = await pendingAssignments(store.db, MOST_WAITING)
    const reason = pending.length > 0 && (await reasonToWait(context))
    if (!reason) return dueAt.clear()
    const known = dueAt
    dueAt = new Map()
    for (const { id, followUp, ticketId } of pending) {
      const key = `${id} ${followUp}`
      const at = known.get(key) ?? now
      dueAt.set(key, at > now ? at : await tellIfDue(ticketId, reason, now))
    }
  }

  /** Answers when to look again. */
  async function tellIfDue(ticketId: TicketId, reason: Notice, now: number): Promise<number> {
    const request = await unreadRequest(context, ticketId)
    if (!request) return Infinity
    const at = request.at + config().executor.waitNoticeSeconds * 1000
    if (at > now) return at
    await tell(context, request.triggerId, ticketId, reason)
    return Infinity
  }

  async function tellUnavailable(now: number): Promise<void> {
    const [latest] = (await listDecisions(store.db, { kind: 'unavailable' }, { limit: 1 })).items
    if (latest?.id === lastUnavailable) return
    for (const { triggers } of await unavailableSince(store.db, now - UNAVAILABLE_TOLD_MS, MOST_UNAVAILABLE)) {
      for (const { id } of triggers.filter(({ strength }) => strength === 'explicit')) {
        // A follow-up reached its Ticket, and only the check for a stop failed.
        if (!isKept(await inputsOfTrigger(store.db, id))) await tell(context, id, null, 'unavailable')
      }
    }
    lastUnavailable = latest?.id
  }

  return inRounds(context, signal, async () => {
    // A pause holds writes, and this news would be stale by its end.
    if ((await engine.controls()).paused) return
    await tellQueued(Date.now())
    await tellUnavailable(Date.now())
  })
}

/** Nothing, when a worker is about to start. */
async function reasonToWait({ store: { db }, config }: Context): Promise<Notice | undefined> {
  const problems = (await listProblems(db)).filter(holdsUpWork).map(({ key }) => key)
  if (problems.some((key) => /(?:^|:)model$/.test(key))) return 'waiting-for-model'
  if (problems.some((key) => /(?:^|:)disk$/.test(key))) return 'waiting-for-disk'
  const working = [...(await workingByNode(db)).values()].reduce((sum, count) => sum + count, 0)
  const slots = (await listNodes(db)).reduce((sum, node) => sum + node.slots, 0) || config().executor.maxWorkers
  if (working >= slots) return 'waiting-for-worker'
  return problems.length > 0 ? 'waiting-for-fix' : undefined
}

async function unreadRequest({ store }: Context, ticketId: TicketId) {
  for (const { content, instructs, createdAt } of await unreadInputs(store.db, ticketId, 'steer', FIRST_INPUTS)) {
    if (instructs && content.kind === 'trigger') return { triggerId: content.triggerId, at: createdAt }
  }
  return undefined
}

async function tell({ store, engine }: Context, triggerId: TriggerId, ticketId: TicketId | null, name: Notice) {
  const trigger = await getTrigger(store.db, triggerId)
  const { channel, actor } = trigger
  if (!channel || actor.type !== 'person') return
  const language = (ticketId && (await findTicket(store.db, ticketId))?.language) || languageOf(trigger.text)
  const text = notice(name, language)
  const occasion = `${ticketId ? 'waiting' : name} ${triggerId}`
  // Announcing it again would also retry a write that the platform has refused for good.
  const id = writeIdOf({ channel, ticketId, triggerId: null, content: { type: 'message', text } }, occasion)
  if (!(await findWrite(store.db, id))) await engine.announce(channel, occasion, text, ticketId)
}
