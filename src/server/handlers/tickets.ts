import type { TimelineEntry } from '../../api/types.ts'
import type { TicketId } from '../../domain/ids.ts'
import { subscriptionsOf } from '../../store/queries/subscriptions.ts'
import { findThread } from '../../store/queries/threads.ts'
import { findTicket } from '../../store/queries/tickets.ts'
import { getTrigger } from '../../store/queries/triggers.ts'
import { usageOf } from '../../store/queries/usage.ts'
import { latestAssignments } from '../../store/reads/tickets.ts'
import { timelineOf, type TimelineRecord } from '../../store/reads/timeline.ts'
import type { Db } from '../../store/store.ts'
import { found, type Handlers, type Served } from '../handler.ts'
import { costOf, pageView, ticketView, waitingTicketView, writeView } from '../views.ts'

const MOST_ASSIGNMENTS = 20

export function ticketHandlers({ store: { db }, engine, executor, config }: Served) {
  const ticket = async (id: string) => found(await findTicket(db, id as TicketId), `Ticket ${id}`)

  return {
    async 'GET /api/tickets/{id}'({ params }) {
      const record = await ticket(params.id)
      const usage = await usageOf(db, record.id)
      const subscriptions = (await subscriptionsOf(db, record.id)).map(async (subscription) => ({
        ...subscription,
        thread: (await findThread(db, subscription.threadId)) ?? null,
      }))
      return {
        subscriptions: await Promise.all(subscriptions),
        ...(await waitingTicketView(db, record)),
        assignments: await latestAssignments(db, record.id, MOST_ASSIGNMENTS),
        usage,
        cost: costOf(usage, config().model),
      }
    },

    'GET /api/tickets/{id}/timeline': async ({ params, query }) =>
      pageView(db, await timelineOf(db, (await ticket(params.id)).id, query), timelineEntryView),

    'GET /api/tickets/{id}/transcript': async ({ params, query }) =>
      executor.transcript((await ticket(params.id)).id, query.cursor, query.limit),

    'GET /api/tickets/{id}/diff': async ({ params }) =>
      (await executor.diff((await ticket(params.id)).id)) ?? { patch: null, truncated: false },

    'POST /api/tickets/{id}/stop': ({ params }) => engine.stopTicket(params.id as TicketId).then(ticketView),
    'POST /api/tickets/{id}/retry': ({ params }) => engine.retryTicket(params.id as TicketId).then(ticketView),
    'POST /api/tickets/{id}/approve': ({ params }) => engine.approveTicket(params.id as TicketId).then(ticketView),
    'POST /api/tickets/{id}/inputs': ({ params, body }) =>
      engine.tellTicket(params.id as TicketId, body.text).then(ticketView),
  } satisfies Partial<Handlers>
}

async function timelineEntryView(db: Db, record: TimelineRecord): Promise<TimelineEntry> {
  const id = `${record.type}-${record.key}`
  if (record.type === 'write') return { ...record, id, write: writeView(record.write) }
  if (record.type !== 'input') return { ...record, id }
  const { content } = record.input
  const shown = content.kind === 'trigger' ? { ...content, trigger: await getTrigger(db, content.triggerId) } : content
  return { ...record, id, input: { ...record.input, content: shown } }
}
