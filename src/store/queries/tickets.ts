import type { Insertable } from 'kysely'
import type { TicketId } from '../../domain/ids.ts'
import type { Ticket } from '../../domain/ticket.ts'
import { compiledOnce } from '../compiled.ts'
import type { Db } from '../store.ts'
import type { Tables } from '../tables.ts'
import { indexTicket } from './search.ts'
import { tally } from './tallies.ts'

export function ticketOf(row: { body: string; mandate: string }): Ticket {
  return Object.assign(JSON.parse(row.body), { mandate: JSON.parse(row.mandate) })
}

/** The Mandate has a column of its own, which nothing updates. */
function changingColumns({ mandate: _, ...ticket }: Ticket) {
  const { state, stage, outcome, node, updatedAt } = ticket
  return { state, stage, outcome, node, updatedAt, body: JSON.stringify(ticket) }
}

const tickets = (db: Db) => db.selectFrom('tickets').select(['body', 'mandate'])

const insertRow = compiledOnce((db, row: Insertable<Tables['tickets']>) =>
  db.insertInto('tickets').values(row).returning('seq'),
)

export async function insertTicket(db: Db, ticket: Ticket): Promise<void> {
  const { id, triggerId, createdAt } = ticket
  const row = { id, triggerId, createdAt, mandate: JSON.stringify(ticket.mandate), ...changingColumns(ticket) }
  for (const { seq } of await insertRow(db, row)) await indexTicket(db, seq, `${ticket.title}\n${ticket.mandate.scope}`)
  await tally(db, createdAt, 'accepted', 1)
}

const updateRow = compiledOnce((db, { id, ...columns }: { id: TicketId } & ReturnType<typeof changingColumns>) =>
  db.updateTable('tickets').set(columns).where('id', '=', id),
)

export async function saveTicket(db: Db, ticket: Ticket): Promise<void> {
  await updateRow(db, { id: ticket.id, ...changingColumns(ticket) })
}

const selectById = compiledOnce((db, { id }: { id: TicketId }) => tickets(db).where('id', '=', id))

export async function findTicket(db: Db, id: TicketId): Promise<Ticket | undefined> {
  const [row] = await selectById(db, { id })
  return row && ticketOf(row)
}

export async function openTickets(db: Db): Promise<Ticket[]> {
  return (await tickets(db).where('state', '=', 'open').execute()).map(ticketOf)
}
