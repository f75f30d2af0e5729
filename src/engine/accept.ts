import { founderOf } from '../domain/assessment.ts'
import { shortTitle } from '../domain/candidate.ts'
import type { TicketId } from '../domain/ids.ts'
import { standingOf } from '../domain/input.ts'
import type { Mandate } from '../domain/mandate.ts'
import { languageOf } from '../domain/notices.ts'
import { chatOf, type Subscription } from '../domain/subscription.ts'
import { branchName, type Ticket } from '../domain/ticket.ts'
import type { RepositoryRef, Trigger } from '../domain/trigger.ts'
import { deleteInput, inputsOfTrigger } from '../store/queries/inputs.ts'
import { saveSubscription, subscriptionsOf } from '../store/queries/subscriptions.ts'
import { nameThread } from '../store/queries/threads.ts'
import { insertTicket } from '../store/queries/tickets.ts'
import { candidateOf } from './candidates.ts'
import type { Command } from './command.ts'
import { type Cited, type Grounds, recordDecision } from './decisions.ts'
import { queueReceipt } from './outbox.ts'
import { resume } from './resume.ts'
import { deliver } from './route.ts'
import { initialTrust } from './trust.ts'

export interface Work {
  title: string
  scope: string
  repository?: RepositoryRef
}

/** Makes the Decision, Mandate, Ticket, Subscription and receipt. Settling the Ticket adds its first Assignment. */
export async function accept(c: Command, cited: Cited, work: Work, grounds: Grounds): Promise<Ticket> {
  const founder = founderOf(cited) ?? cited[0]
  const { trigger, situation, admission } = founder
  const explicit = admission.strength === 'explicit'
  const mandate: Mandate = {
    policyVersion: c.policyVersion,
    scope: work.scope,
    strength: explicit ? 'explicit' : 'inferred',
    rules: explicit ? [] : (grounds.rules ?? []).filter(({ matches }) => matches).map(({ rule }) => rule),
    sender: trigger.actor,
    received: { ...situation, row: admission.row },
  }
  const ticket = c.track(newTicket(c, trigger, mandate, work))
  Object.assign(ticket, initialTrust(c, founder, mandate, cited))
  ticket.decisionIds.push(await recordDecision(c, 'accept', cited, { ...grounds, ticketIds: [ticket.id] }))
  await insertTicket(c.db, ticket)
  await subscribe(c, ticket, trigger, 'origin')
  await nameThread(c.db, ticket.threadId, ticket.title)
  for (const each of cited) {
    const standing = standingOf(each.trigger, each.admission, ticket, true)
    const instructs = each.admission.strength === 'explicit'
    await deliver(c, ticket, each, { ...standing, founding: true, instructs, wake: 'steer' })
  }
  await queueReceipt(c, ticket, trigger)
  return ticket
}

function newTicket(c: Command, trigger: Trigger, mandate: Mandate, work: Work): Ticket {
  const named = { id: `t-${c.ports.randomText(8)}` as TicketId, title: shortTitle(work.title), pullRequests: [] }
  return {
    ...named,
    state: 'open',
    stage: 'queued',
    needs: null,
    outcome: null,
    ending: null,
    mandate,
    mandateStatus: 'standing',
    threadId: trigger.threadIds[0],
    triggerId: trigger.id,
    decisionIds: [],
    language: languageOf(trigger.kind === 'event' ? work.scope : trigger.text),
    repository: work.repository ?? trigger.repositories?.[0] ?? null,
    branch: branchName(named),
    headRepository: null,
    heads: [],
    report: null,
    inReview: false,
    announced: false,
    lastRequest: trigger.id,
    owes: 'nothing',
    vouchedAt: 0,
    strangerAt: null,
    turns: 0,
    unattendedTurns: 0,
    slowTurnAt: null,
    wakeAt: null,
    crashes: 0,
    allowance: 0,
    session: null,
    node: null,
    createdAt: c.now,
    updatedAt: c.now,
    endedAt: null,
  }
}

async function subscribe(c: Command, ticket: Ticket, trigger: Trigger, role: Subscription['role']): Promise<void> {
  const [threadId] = trigger.threadIds
  await saveSubscription(c.db, {
    threadId,
    ticketId: ticket.id,
    role,
    channel: trigger.channel ?? null,
    chat: chatOf(trigger),
    since: c.now,
  })
  c.changed({ type: 'subscriptions' })
}

/**
 * Subscribes an existing Ticket to the Thread and hands it the messages. If it had ended and its Mandate is
 * revoked, they go to Eval again.
 */
export async function attach(c: Command, ticket: Ticket, cited: Cited, reason: string): Promise<boolean> {
  if (ticket.mandateStatus !== 'standing' || (ticket.state === 'ended' && !(await resume(c, ticket)))) {
    for (const { trigger } of cited) c.submit(await candidateOf(c, trigger))
    return false
  }
  const [threadId] = cited[0].trigger.threadIds
  const known = (await subscriptionsOf(c.db, ticket.id)).find((each) => each.threadId === threadId)
  if (!known || known.role === 'context') await subscribe(c, ticket, cited[0].trigger, 'attached')
  await c.record(ticket, { type: 'attached', threadId, reason })
  for (const each of cited) {
    // It may have reached the Ticket as context, and now comes as an instruction.
    const asContext = (await inputsOfTrigger(c.db, each.trigger.id)).find((input) => input.ticketId === ticket.id)
    if (asContext) await deleteInput(c.db, asContext.id)
    await deliver(c, ticket, each, standingOf(each.trigger, each.admission, ticket, true))
  }
  await queueReceipt(c, ticket, cited[0].trigger)
  return true
}
