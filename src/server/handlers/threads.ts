import type { DecisionId, ThreadId, TriggerId, WriteId } from '../../domain/ids.ts'
import { findDecision } from '../../store/queries/decisions.ts'
import { runningEval } from '../../store/queries/evals.ts'
import { hasQueued } from '../../store/queries/queued.ts'
import { subscribersOf } from '../../store/queries/subscriptions.ts'
import { correlatedThreads, findThread } from '../../store/queries/threads.ts'
import { listDecisions } from '../../store/reads/decisions.ts'
import { mapPage } from '../../store/reads/paging.ts'
import { listThreads, listTriggersOn, listWritesOn } from '../../store/reads/threads.ts'
import { found, type Handlers, type Served } from '../handler.ts'
import { decisionView, findTriggerView, pageView, ticketView, triggerView, writeView } from '../views.ts'

const MOST_CORRELATED = 20

/** Threads, and the Triggers, Decisions and writes on them. */
export function threadHandlers({ store: { db }, engine }: Served) {
  const thread = async (id: string) => found(await findThread(db, id as ThreadId), `Thread ${id}`)
  const trigger = async (id: string) => found(await findTriggerView(db, id as TriggerId), `Trigger ${id}`)

  return {
    'GET /api/threads': ({ query }) => listThreads(db, query),

    async 'GET /api/threads/{id}'({ params }) {
      const record = await thread(params.id)
      // The queue is read first: a Trigger only leaves it for a Ticket or a Decision.
      const queued = await hasQueued(db, record.id)
      const evaluating = (await runningEval(db, record.id)) !== undefined
      const subscribers = await subscribersOf(db, record.id)
      const others = (await correlatedThreads(db, record.id)).slice(0, MOST_CORRELATED)
      return {
        ...record,
        queued,
        evaluating,
        tickets: subscribers.map(({ ticket, subscription }) => ({ ...ticketView(ticket), role: subscription.role })),
        correlated: (await Promise.all(others.map((id) => findThread(db, id)))).flatMap((each) => each ?? []),
      }
    },

    'GET /api/threads/{id}/triggers': async ({ params, query }) =>
      pageView(db, await listTriggersOn(db, (await thread(params.id)).id, query), triggerView),

    'GET /api/threads/{id}/decisions': async ({ params, query }) =>
      pageView(db, await listDecisions(db, { threadId: (await thread(params.id)).id }, query), decisionView),

    // The agent may write where no Trigger ever came from, such as to the operator's Channel.
    'GET /api/threads/{id}/writes': async ({ params, query }) =>
      mapPage(await listWritesOn(db, params.id as ThreadId, query), writeView),

    'POST /api/writes/{id}/resend': ({ params }) => engine.resendWrite(params.id as WriteId).then(() => ({ ok: true })),
    'POST /api/writes/{id}/dismiss': ({ params }) =>
      engine.dismissWrite(params.id as WriteId).then(() => ({ ok: true })),

    'POST /api/threads/{id}/drop-subscriptions': async ({ params }) => ({
      dropped: await engine.dropSubscriptions(params.id as ThreadId),
    }),

    'GET /api/triggers/{id}': ({ params }) => trigger(params.id),

    async 'POST /api/triggers/{id}/evaluate'({ params }) {
      await engine.evaluateAgain(params.id as TriggerId)
      return trigger(params.id)
    },

    'GET /api/decisions': async ({ query }) => pageView(db, await listDecisions(db, query, query), decisionView),

    'GET /api/decisions/{id}': async ({ params: { id } }) =>
      decisionView(db, found(await findDecision(db, id as DecisionId), `Decision ${id}`)),
  } satisfies Partial<Handlers>
}
