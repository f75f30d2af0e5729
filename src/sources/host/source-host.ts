import { dirname } from 'node:path'
import type { Context } from '../../context.ts'
import { type ThreadId, threadIdOf, threadParts, triggerIdOf } from '../../domain/ids.ts'
import type { Channel, RepositoryRef } from '../../domain/trigger.ts'
import { findPosition, positionsUnder } from '../../store/queries/positions.ts'
import { findTrigger } from '../../store/queries/triggers.ts'
import type { SourceHost } from '../contract.ts'
import { arrivalOf } from './arrivals.ts'
import { busy, subscribed, subscribedThreads } from './subscribed.ts'

/** What a Source may learn of the others. */
export interface Neighbours {
  repositories(reference: string): Promise<RepositoryRef[]>
  channel(reference: string): Channel
  threadAt(link: string): ThreadId | undefined
  /** Resolves once the Policy knows who is on this Source's lists. */
  listsReady(name: string): Promise<void>
}

export function problemKey(source: string, topic: string): string {
  return `source:${source}:${topic}`
}

export function createSourceHost(context: Context, name: string, neighbours: Neighbours): SourceHost {
  const { engine, store, secrets, problems } = context
  const { db } = store
  return {
    name,
    log: context.log.child({ source: name }),
    baseDir: dirname(context.config().file),
    now: () => Date.now(),
    secret: (variable) => secrets.require(variable),
    conceal: (value) => secrets.conceal(value),

    async receive(events, positions) {
      if (events.length > 0) await neighbours.listsReady(name)
      const arrivals = events.map((event) => arrivalOf(name, event, (link) => neighbours.threadAt(link)))
      return engine.receive(name, arrivals, positions)
    },
    position: (key) => findPosition(db, name, key),
    positions: (prefix) => positionsUnder(db, name, prefix),
    known: async (eventId) => (await findTrigger(db, triggerIdOf(name, eventId))) !== undefined,

    subscribedThreads: (since) => subscribedThreads(db, name, since),
    subscribed: (key) => subscribed(db, threadIdOf(name, key)),
    busy: (key) => busy(db, threadIdOf(name, key)),
    onSubscriptions: (listener) => store.onChange((change) => change.type === 'subscriptions' && listener()),
    async listed(actorId) {
      await neighbours.listsReady(name)
      const { policy } = await engine.controls()
      return policy.sources[name]?.allowed.some(({ id }) => id === actorId) ?? false
    },

    repositories: (reference) => neighbours.repositories(reference),
    channel(reference) {
      const { threadId, address } = neighbours.channel(reference)
      const { source, key } = threadParts(threadId)
      return { source, thread: key, address }
    },
    unhealthy: (topic, message, fix) => problems.raise(problemKey(name, topic), `${name}: ${message}`, fix),
    healthy: (topic) => problems.clear(problemKey(name, topic)),
  }
}
