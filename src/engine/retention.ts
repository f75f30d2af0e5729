import type { TicketId } from '../domain/ids.ts'
import type { Input } from '../domain/input.ts'
import type { Trigger } from '../domain/trigger.ts'
import type { Write, WriteContent } from '../domain/write.ts'
import { decisionsCiting } from '../store/queries/decisions.ts'
import { dispositionOf } from '../store/queries/disposition.ts'
import { latestHistory } from '../store/queries/history.ts'
import { deleteInput, inputsOfTrigger } from '../store/queries/inputs.ts'
import { findPosition, savePositions } from '../store/queries/positions.ts'
import {
  deleteOldFiltered,
  deleteRecordsOf,
  deleteWrite,
  inputsOfOldTickets,
  oldTickets,
  oldTriggers,
  oldWrites,
  type Placed,
  type Range,
  rewriteDecision,
  rewriteTrigger,
} from '../store/queries/retention.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { latestWritesOf, saveWrite } from '../store/queries/writes.ts'
import type { Db } from '../store/store.ts'
import type { Command } from './command.ts'

/** A Source's name holds no colon, so no Source has these positions. */
const POSITIONS = 'operation:retention'
/** Intake waits for a batch, which therefore takes a few milliseconds. */
const BATCH = 25
const TICKET_BATCH = 3
const RECENT_HISTORY = 50

/**
 * Removes one batch of what is older than `before`, and answers whether there may be more. The id of every Trigger
 * and of every write that went out stays for good, so that nothing acts twice. So does what a Ticket resumes from.
 */
export async function expire(c: Command, before: number): Promise<boolean> {
  async function sweep<Record>(
    name: string,
    read: (db: Db, range: Range) => Promise<Placed<Record>[]>,
    remove: (record: Record) => Promise<unknown>,
    limit = BATCH,
  ): Promise<boolean> {
    const after = (await findPosition(c.db, POSITIONS, name)) as number[] | undefined
    const rows = await read(c.db, { before, after, limit })
    for (const { record } of rows) await remove(record)
    const position = rows.at(-1)?.position
    if (position) await savePositions(c.db, POSITIONS, { [name]: position })
    return position !== undefined
  }
  const writesIn = (state: Write['state']) => (db: Db, range: Range) => oldWrites(db, state, range)
  const hostsWrite = async (write: Write) => write.ticketId === null && expireWrite(c, write)

  return (
    (await sweep('triggers', oldTriggers, (trigger) => expireTrigger(c, trigger, before))) ||
    (await sweep('inputs', inputsOfOldTickets, (input) => expireInput(c, input, before))) ||
    (await sweep('tickets', oldTickets, (id) => expireTicket(c, id), TICKET_BATCH)) ||
    (await sweep('sent', writesIn('sent'), hostsWrite)) ||
    (await sweep('failed', writesIn('failed'), hostsWrite)) ||
    (await deleteOldFiltered(c.db, before, BATCH)) > 0
  )
}

function isSpent({ state }: Input): boolean {
  return state === 'read' || state === 'discarded' || state === 'handed-back'
}

/** One that a Ticket still needs is passed over, and looked at again once that Ticket is old. */
async function expireTrigger(c: Command, trigger: Trigger, before: number): Promise<void> {
  if (trigger.expired || (await dispositionOf(c.db, trigger)).state === 'queued') return
  for (const input of await inputsOfTrigger(c.db, trigger.id)) {
    const { state, updatedAt } = await c.ticket(input.ticketId)
    if (input.founding || !isSpent(input) || state === 'open' || updatedAt >= before) return
  }
  await rewriteTrigger(c.db, { ...trigger, text: '', subject: undefined, expired: true })
  for (const { wouldAccept, ...decision } of await decisionsCiting(c.db, trigger)) {
    if (wouldAccept) await rewriteDecision(c.db, { ...decision, wouldAccept: { ...wouldAccept, scope: '' } })
  }
}

async function expireInput(c: Command, input: Input, before: number): Promise<void> {
  if (input.content.kind === 'trigger') await expireTrigger(c, await getTrigger(c.db, input.content.triggerId), before)
  else if (isSpent(input)) await deleteInput(c.db, input.id)
}

/** Its last Report stays, for a new Session to be briefed from. */
async function expireTicket(c: Command, id: TicketId): Promise<void> {
  const history = await latestHistory(c.db, id, RECENT_HISTORY)
  const firstKept = history.findLast(({ happening }) => happening.type === 'reported') ?? history[0]
  await deleteRecordsOf(c.db, id, firstKept?.id ?? 0)
  for (const write of await latestWritesOf(c.db, id, Number.MAX_SAFE_INTEGER)) await expireWrite(c, write)
}

/** A failed write goes altogether: saying the same again would send what is left of it. */
async function expireWrite(c: Command, write: Write): Promise<void> {
  if (write.state === 'failed') await deleteWrite(c.db, write)
  if (write.state === 'sent' || write.state === 'discarded') {
    await saveWrite(c.db, { ...write, content: withoutText(write.content) })
  }
}

function withoutText(content: WriteContent): WriteContent {
  switch (content.type) {
    case 'receipt':
      return content
    case 'message':
      return { ...content, text: '' }
    case 'pull-request':
      return { ...content, body: '' }
    case 'tool':
      return { ...content, input: null }
  }
}
