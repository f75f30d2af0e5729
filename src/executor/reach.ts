import { threadParts } from '../domain/ids.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Reach, Source } from '../sources/contract.ts'
import { subscriptionsOf } from '../store/queries/subscriptions.ts'
import type { Host } from './host.ts'

export interface Reached {
  name: string
  source: Source
  reach: Reach
}

/** The running Sources that a Ticket has to do with, that of its repository first. */
export async function reachOf({ store, sources }: Host, { id, repository }: Ticket): Promise<Reached[]> {
  const threads = (await subscriptionsOf(store.db, id)).map(({ threadId, role }) => ({
    ...threadParts(threadId),
    role,
  }))
  const names = new Set([...(repository ? [repository.source] : []), ...threads.map(({ source }) => source)])
  return [...names].flatMap((name) => {
    const source = sources.get(name)
    const here = threads.filter((thread) => thread.source === name)
    const reach: Reach = {
      repository: repository?.source === name ? repository.name : undefined,
      threads: here.map(({ key }) => key),
      ownThreads: here.filter(({ role }) => role !== 'context').map(({ key }) => key),
    }
    return source ? [{ name, source, reach }] : []
  })
}

/** A worker may write a Thread as its id, `SOURCE:KEY`, or as its key alone. */
export function addressed(reached: Reached[], reference: string): { candidates: Reached[]; key: string } {
  const named = reached.find(({ name }) => reference.startsWith(`${name}:`))
  return named
    ? { candidates: [named], key: reference.slice(named.name.length + 1) }
    : { candidates: reached, key: reference }
}
