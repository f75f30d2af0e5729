import { Link } from 'wouter'
import type { Ticket } from '../../../src/api/types.ts'
import { ticketPath } from '../address.ts'
import { Badge } from '../components/badge.tsx'
import { Time } from '../components/time.tsx'
import { actorName } from './naming.ts'
import { stateOf } from './ticket-state.tsx'
import './records.css'

export function TicketRow({ ticket, note }: { ticket: Ticket; note?: string }) {
  const { icon: Icon, tone, label } = stateOf(ticket)
  return (
    <li className="row">
      <Icon data-tone={tone} role="img" aria-label={label} />
      <span className="id wide-only">{ticket.id}</span>
      <Link href={ticketPath(ticket.id)} className="row-link clip">
        {ticket.title}
      </Link>
      {ticket.needs && (
        <span className="line wide-only fixed">
          <Badge tone={tone}>{label}</Badge>
        </span>
      )}
      <span className="grow" />
      <span className="row-note muted small clip wide-only">
        {note ?? `${actorName(ticket.mandate.sender)} · ${ticket.repository?.name ?? ticket.mandate.received.source}`}
      </span>
      <Time at={ticket.updatedAt} />
    </li>
  )
}
