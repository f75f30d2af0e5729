import type { Selectable } from 'kysely'
import { type ThreadId, threadParts, type TicketId } from '../../domain/ids.ts'
import type { Subscriber, Subscription } from '../../domain/subscription.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'
import { ticketOf } from './tickets.ts'

function subscriptionOf(row: Selectable<Tables['subscriptions']>): Subscription {
  const { threadId, ticketId, role, chat, since } = row
  return { threadId, ticketId, role, chat, since, channel: row.channel === null ? null : JSON.parse(row.channel) }
}

const subscribers = (db: Db) =>
  db
    .selectFrom('subscriptions')
    .innerJoin('tickets', 'tickets.id', 'ticketId')
    .selectAll('subscriptions')
    .select(['body', 'mandate'])

function subscriberOf(row: Selectable<Tables['subscriptions']> & { body: string; mandate: string }): Subscriber {
  return { ticket: ticketOf(row), subscription: subscriptionOf(row) }
}

const upsertRow = compiledOnce((db, row: Tables['subscriptions']) => {
  const { role, channel, chat } = row
  return db
    .insertInto('subscriptions')
    .values(row)
    .onConflict((conflict) => conflict.columns(['threadId', 'ticketId']).doUpdateSet({ role, channel, chat }))
})

export async function saveSubscription(db: Db, subscription: Subscription): Promise<void> {
  const channel = subscription.channel && JSON.stringify(subscription.channel)
  await upsertRow(db, { ...subscription, source: threadParts(subscription.threadId).source, channel })
}

export async function deleteSubscription(db: Db, { threadId, ticketId }: Subscription): Promise<void> {
  await db.deleteFrom('subscriptions').where('threadId', '=', threadId).where('ticketId', '=', ticketId).execute()
}

const selectSubscribers = compiledOnce((db, { threadId }: { threadId: ThreadId }) =>
  subscribers(db).where('threadId', '=', threadId).orderBy('seq'),
)

/** Every Ticket on the Thread, ended ones too, oldest first. */
export async function subscribersOf(db: Db, threadId: ThreadId): Promise<Subscriber[]> {
  return (await selectSubscribers(db, { threadId })).map(subscriberOf)
}

export async function subscriptionsOf(db: Db, ticketId: TicketId): Promise<Subscription[]> {
  const rows = await db
    .selectFrom('subscriptions')
    .selectAll()
    .where('ticketId', '=', ticketId)
    .orderBy('since')
    .execute()
  return rows.map(subscriptionOf)
}

/** A Source's Subscriptions of open Tickets, and of Tickets that ended after `since`. */
export async function activeSubscriptions(db: Db, source: string, since: number) {
  const select = (state: 'open' | 'ended', after: number) =>
    db
      .selectFrom('tickets')
      .innerJoin('subscriptions', 'ticketId', 'tickets.id')
      .leftJoin('threads', 'threads.id', 'threadId')
      .select(['threadId', 'role', 'state', 'outcome', 'since', 'lastAt'])
      .where('state', '=', state)
      .where('updatedAt', '>=', after)
      .where('subscriptions.source', '=', source)
      .execute()
  return [...(await select('open', 0)), ...(await select('ended', since))]
}
