import { threadIdOf, type TriggerId } from '../domain/ids.ts'
import { isStopCommand, type Json, type ThreadRef, type Trigger } from '../domain/trigger.ts'
import { savePositions } from '../store/queries/positions.ts'
import { touchThread } from '../store/queries/threads.ts'
import { type Filtered, insertFiltered, insertTrigger } from '../store/queries/triggers.ts'
import { triageSubmitted } from './batch.ts'
import { candidateOf } from './candidates.ts'
import type { Command } from './command.ts'
import { route } from './route.ts'
import { obeyRecall, obeyStopCommand } from './stop.ts'

export type Arrival =
  | { trigger: Omit<Trigger, 'seq' | 'receivedAt'>; threads: ThreadRef[] }
  | { filtered: Omit<Filtered, 'at'> }

export interface Arrived {
  triggerId: TriggerId
  status: 'stored' | 'duplicate' | 'filtered'
}

/** The read positions are committed with the Triggers they cover, so a restart replays nothing and misses nothing. */
export async function receive(
  c: Command,
  source: string,
  arrivals: Arrival[],
  positions: Record<string, Json> = {},
): Promise<Arrived[]> {
  const results: Arrived[] = []
  for (const arrival of arrivals) {
    if ('filtered' in arrival) {
      await insertFiltered(c.db, { ...arrival.filtered, at: c.now })
      c.changed({ type: 'filtered' })
      results.push({ triggerId: arrival.filtered.id, status: 'filtered' })
      continue
    }
    const trigger = await insertTrigger(c.db, { ...arrival.trigger, receivedAt: c.now })
    results.push({ triggerId: arrival.trigger.id, status: trigger ? 'stored' : 'duplicate' })
    if (!trigger) continue
    for (const thread of arrival.threads) await noteThread(c, source, thread)
    await dispose(c, trigger)
  }
  await savePositions(c.db, source, positions)
  return results
}

export async function noteThread(c: Command, source: string, { key, title, url }: ThreadRef): Promise<void> {
  const id = threadIdOf(source, key)
  await touchThread(c.db, { id, source, title: title ?? null, url: url ?? null, lastAt: c.now })
  c.changed({ type: 'thread', id })
}

async function dispose(c: Command, trigger: Trigger): Promise<void> {
  const { signal } = trigger
  const stop = isStopCommand(trigger)
  // Either may be about a request that came in this very call.
  if (stop || signal?.type === 'recall') await triageSubmitted(c)
  const subscribers = await c.subscribers(trigger.threadIds)
  const candidate = await candidateOf(c, trigger, subscribers)
  if (stop && (await obeyStopCommand(c, candidate, subscribers))) return
  if (signal?.type === 'recall') await obeyRecall(c, candidate, signal.eventId)
  await route(c, candidate, subscribers)
}
