import type { WriteId } from '../domain/ids.ts'
import { Refusal } from '../domain/problem.ts'
import { mandateStands } from '../domain/ticket.ts'
import type { Write } from '../domain/write.ts'
import { deleteWrite } from '../store/queries/retention.ts'
import { findWrite, saveWrite } from '../store/queries/writes.ts'
import type { Command } from './command.ts'
import { writeChanged } from './outbox.ts'

/** An operator has mended what made the platform refuse it. */
export async function resendWrite(c: Command, id: WriteId): Promise<void> {
  const write = await failedWrite(c, id)
  const ticket = write.ticketId && (await c.ticket(write.ticketId))
  if (ticket && !mandateStands(ticket)) {
    throw new Refusal('conflict', `The Mandate of ${ticket.id} was ${ticket.mandateStatus}, so it writes nothing more`)
  }
  if (write.content.type === 'pull-request') {
    throw new Refusal('conflict', `Only its worker opens a pull request. Retry ${write.ticketId} instead`)
  }
  await saveWrite(c.db, { ...write, state: 'pending', retryAt: null, error: null })
  await c.enqueue({ kind: 'write', key: write.channel.threadId })
  writeChanged(c, write)
}

/** Removed, as retention would: one kept as `discarded` would swallow the worker's saying the same again. */
export async function dismissWrite(c: Command, id: WriteId): Promise<void> {
  const write = await failedWrite(c, id)
  await deleteWrite(c.db, write)
  writeChanged(c, write)
}

async function failedWrite(c: Command, id: WriteId): Promise<Write> {
  const write = await findWrite(c.db, id)
  if (!write) throw new Refusal('not_found', `There is no write ${id}`)
  if (write.state !== 'failed') throw new Refusal('conflict', `${id} has not failed: it is ${write.state}`)
  return write
}
