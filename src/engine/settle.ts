import { MAX_UNATTENDED_TURNS, nextMove, stageOf } from '../domain/lifecycle.ts'
import type { Assignment, Outcome, Ticket } from '../domain/ticket.ts'
import { insertAssignment, liveAssignment, saveAssignment } from '../store/queries/assignments.ts'
import { openAttentions } from '../store/queries/attentions.ts'
import { unreadWakes } from '../store/queries/inputs.ts'
import { saveTicket } from '../store/queries/tickets.ts'
import { clearAttentions, raiseAttention } from './attention.ts'
import type { Command } from './command.ts'
import { ownSubscriptions, queueNotice } from './outbox.ts'

/** The one place where a Ticket gets an Assignment, ends by itself, or changes its stage. */
export async function settle(c: Command, ticket: Ticket): Promise<void> {
  let assignment = await liveAssignment(c.db, ticket.id)
  if (ticket.state === 'open' && assignment?.state !== 'running') assignment = await makeNextMove(c, ticket, assignment)
  Object.assign(ticket, stageOf(ticket, assignment, await openAttentions(c.db, ticket.id)))
  ticket.updatedAt = c.now
  await saveTicket(c.db, ticket)
  c.changed({ type: 'ticket', id: ticket.id })
}

export async function moveOf(c: Command, ticket: Ticket) {
  const unread = await unreadWakes(c.db, ticket.id)
  return nextMove(ticket, { unread, attentions: await openAttentions(c.db, ticket.id) }, c.now)
}

async function makeNextMove(c: Command, ticket: Ticket, pending?: Assignment): Promise<Assignment | undefined> {
  const move = await moveOf(c, ticket)
  if (move.type === 'turn') return assign(c, ticket, pending)
  if (pending) await endAssignment(c, pending, 'nothing was left to do')
  switch (move.type) {
    case 'hold':
      await raiseAttention(
        c,
        ticket,
        'turns',
        `${MAX_UNATTENDED_TURNS} turns in a row ran with no word from anyone who may give instructions.`,
      )
      break
    case 'end':
      await endTicket(c, ticket, move.outcome)
      await tellChats(c, ticket, move.outcome)
      break
    case 'wait':
      if (move.until === undefined || move.until === ticket.wakeAt) break
      ticket.wakeAt = move.until
      await c.enqueue({ kind: 'wake', key: ticket.id, runAt: move.until })
  }
  return undefined
}

async function assign(c: Command, ticket: Ticket, pending?: Assignment): Promise<Assignment> {
  const followUp = ticket.turns > 0 && (await unreadWakes(c.db, ticket.id)).has('steer')
  if (pending) {
    if (followUp !== pending.followUp) await saveAssignment(c.db, { ...pending, followUp })
    return pending
  }
  const assignment: Assignment = {
    id: c.newId('a'),
    ticketId: ticket.id,
    state: 'pending',
    followUp,
    node: ticket.node,
    createdAt: c.now,
    startedAt: null,
    endedAt: null,
    cause: null,
  }
  await insertAssignment(c.db, assignment)
  c.changed({ type: 'assignments' })
  return assignment
}

export async function endAssignment(c: Command, assignment: Assignment, cause: string): Promise<void> {
  await saveAssignment(c.db, { ...assignment, state: 'ended', endedAt: c.now, cause })
  c.changed({ type: 'assignments' })
}

export async function endTicket(c: Command, ticket: Ticket, outcome: Outcome): Promise<void> {
  await c.setOutcome(ticket, outcome)
  ticket.ending = null
  await clearAttentions(c, ticket, () => true)
  await c.record(ticket, { type: 'ended', outcome })
  c.changed({ type: 'subscriptions' })
}

/** People on GitHub see a merge for themselves; a chat that asked for the work does not. */
async function tellChats(c: Command, ticket: Ticket, outcome: Outcome): Promise<void> {
  if (outcome !== 'merged' && outcome !== 'closed') return
  const last = ticket.pullRequests.at(-1)
  if (last?.state !== 'merged' && last?.state !== 'closed') return
  const chats = Map.groupBy(await ownSubscriptions(c, ticket), ({ chat }) => chat)
  for (const [chat, [first]] of chats) {
    if (chat && first)
      await queueNotice(c, ticket, first.channel, last.state, `${chat} ${last.state} ${last.branch}`, last.url)
  }
}
