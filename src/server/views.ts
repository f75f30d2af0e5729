import type * as api from '../api/types.ts'
import type { Config } from '../config/schema.ts'
import type { Decision } from '../domain/decision.ts'
import type { TriggerId } from '../domain/ids.ts'
import { publishHeld, type Ticket } from '../domain/ticket.ts'
import type { Trigger } from '../domain/trigger.ts'
import type { Usage } from '../domain/usage.ts'
import type { Write } from '../domain/write.ts'
import { openAttentions } from '../store/queries/attentions.ts'
import { dispositionOf } from '../store/queries/disposition.ts'
import { type Filtered, findFiltered, findTrigger, getTrigger } from '../store/queries/triggers.ts'
import type { Page } from '../store/reads/paging.ts'
import { lastReportOf } from '../store/reads/tickets.ts'
import type { Db } from '../store/store.ts'

const EXCERPT_LENGTH = 200

export function ticketView(ticket: Ticket): api.Ticket {
  return { ...ticket, head: ticket.heads.at(-1) ?? null, publishHeld: publishHeld(ticket) }
}

export async function waitingTicketView(db: Db, ticket: Ticket): Promise<api.WaitingTicket> {
  const attentions = await openAttentions(db, ticket.id)
  return { ...ticketView(ticket), attentions, lastReport: await lastReportOf(db, ticket.id) }
}

export function writeView(write: Write): api.Write {
  return { ...write, threadId: write.channel.threadId, url: write.result?.url ?? null }
}

export async function triggerView(db: Db, trigger: Trigger): Promise<api.DisposedTrigger> {
  return { ...trigger, disposition: await dispositionOf(db, trigger) }
}

export function filteredView({ reason, ...filtered }: Filtered): api.FilteredTrigger {
  return { ...filtered, disposition: { state: 'filtered', reason, decisionIds: [], ticketIds: [], handBacks: [] } }
}

/** An event that was filtered may have arrived later as a Trigger, which then counts. */
export async function findTriggerView(db: Db, id: TriggerId) {
  const trigger = await findTrigger(db, id)
  if (trigger) return triggerView(db, trigger)
  const filtered = await findFiltered(db, id)
  return filtered && filteredView(filtered)
}

export async function decisionView(db: Db, decision: Decision): Promise<api.Decision> {
  const triggers = decision.triggers.map(async (cited) => {
    const { actor, text, url } = await getTrigger(db, cited.id)
    return { ...cited, actor, url, excerpt: text.slice(0, EXCERPT_LENGTH).toWellFormed() }
  })
  return { ...decision, triggers: await Promise.all(triggers) }
}

export async function pageView<Item, View>(
  db: Db,
  { items, next }: Page<Item>,
  view: (db: Db, item: Item) => Promise<View>,
): Promise<Page<View>> {
  return { items: await Promise.all(items.map((item) => view(db, item))), next }
}

export function costOf({ input, cached, output }: Usage, { prices }: Config['model']): number | null {
  return prices ? (input * prices.input + cached * prices.cached + output * prices.output) / 1_000_000 : null
}
