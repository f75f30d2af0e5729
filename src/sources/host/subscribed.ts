import { type ThreadId, threadParts } from '../../domain/ids.ts'
import { mandateStands } from '../../domain/ticket.ts'
import { hasQueued } from '../../store/queries/queued.ts'
import { activeSubscriptions, subscribersOf } from '../../store/queries/subscriptions.ts'
import { findThread } from '../../store/queries/threads.ts'
import type { Db } from '../../store/store.ts'
import type { SubscribedThread } from '../contract.ts'

interface Row {
  state: 'open' | 'ended'
  role: string
  since: number
}

/** An ended Ticket hears only from its own Threads. */
function summarize(threadId: ThreadId, rows: Row[], lastAt: number | null | undefined): SubscribedThread | undefined {
  const live = rows.filter(({ state, role }) => state === 'open' || role !== 'context')
  if (live.length === 0) return undefined
  const since = Math.min(...live.map((row) => row.since))
  return {
    key: threadParts(threadId).key,
    open: live.some(({ state }) => state === 'open'),
    since,
    lastAt: lastAt ?? since,
  }
}

export async function subscribedThreads(db: Db, source: string, since: number): Promise<SubscribedThread[]> {
  const rows = (await activeSubscriptions(db, source, since)).filter(({ outcome }) => outcome !== 'stopped')
  const threads = Map.groupBy(rows, (row) => row.threadId)
  return [...threads].flatMap(([threadId, each]) => summarize(threadId, each, each[0]?.lastAt) ?? [])
}

export async function subscribed(db: Db, threadId: ThreadId): Promise<SubscribedThread | undefined> {
  const subscribers = (await subscribersOf(db, threadId)).filter(({ ticket }) => mandateStands(ticket))
  if (subscribers.length === 0) return undefined
  const rows = subscribers.map(({ ticket, subscription }) => ({ ...subscription, state: ticket.state }))
  return summarize(threadId, rows, (await findThread(db, threadId))?.lastAt)
}

/** The queue is read first: a request only leaves it for a Ticket, which is read afterwards. */
export async function busy(db: Db, threadId: ThreadId): Promise<boolean> {
  if (await hasQueued(db, threadId)) return true
  return (await subscribersOf(db, threadId)).some(
    ({ ticket }) => ticket.stage === 'queued' || ticket.stage === 'working',
  )
}
