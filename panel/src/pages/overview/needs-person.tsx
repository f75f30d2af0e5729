import { Reply, TriangleAlert } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'wouter'
import type { Decision, Status, WaitingTicket } from '../../../../src/api/types.ts'
import { decisionPath, ticketPath } from '../../address.ts'
import { Badge } from '../../components/badge.tsx'
import { Button } from '../../components/button.tsx'
import { Section } from '../../components/page.tsx'
import { Time } from '../../components/time.tsx'
import { stages } from '../../language/terms.ts'
import { words } from '../../language/words.ts'
import { EvaluateButton } from '../../records/evaluate-button.tsx'
import { threadKey } from '../../records/naming.ts'
import { needCount } from '../../records/status.ts'
import { NeedAction, wantedBy } from '../../records/need.tsx'
import { StopButton, TicketComposer } from '../../records/ticket-actions.tsx'
import { stateOf } from '../../records/ticket-state.tsx'

const t = words({
  answer: ['Answer', '回答'],
  seeAll: ['See all', '查看全部'],
  notEvaluated: ['Eval failed', '评估未完成'],
})

export function NeedsPerson({ status }: { status: Status }) {
  const more = status.stages['needs-person'] > status.needsPerson.length
  const all = more && (
    <Link href="/tickets?stage=needs-person" className="link small">
      {t.seeAll}
    </Link>
  )
  return (
    <Section title={stages['needs-person']} count={needCount(status)} actions={all}>
      <ul className="card rows">
        {status.needsPerson.map((ticket) => (
          <NeedRow key={ticket.id} ticket={ticket} />
        ))}
        {status.unavailable.map((decision) => (
          <UnavailableRow key={decision.id} decision={decision} />
        ))}
      </ul>
    </Section>
  )
}

function NeedRow({ ticket }: { ticket: WaitingTicket }) {
  const [answering, setAnswering] = useState(false)
  const [wanted] = wantedBy(ticket)
  const { icon: Icon, tone, label } = stateOf(ticket)
  if (!wanted) return null
  const asks = wanted.need === 'question'
  return (
    <li className="row tall need">
      <Icon data-tone={tone} />
      <div>
        <div className="line">
          <Link href={ticketPath(ticket.id) + (wanted.need === 'publish' ? '/diff' : '')} className="row-link clip">
            {ticket.title}
          </Link>
          <Badge tone={tone}>{label}</Badge>
          <span className="wide-only">
            <Time at={ticket.updatedAt} />
          </span>
        </div>
        <p className={answering ? 'plain' : 'muted clamp'}>{wanted.text}</p>
      </div>
      <div className="line">
        {asks && (
          <Button icon={Reply} aria-expanded={answering} onClick={() => setAnswering(!answering)}>
            {t.answer}
          </Button>
        )}
        <NeedAction ticket={ticket} need={wanted.need} />
        <StopButton ticket={ticket} look="ghost" />
      </div>
      {asks && answering && <TicketComposer ticket={ticket} autoFocus />}
    </li>
  )
}

function UnavailableRow({ decision }: { decision: Decision }) {
  return (
    <li className="row tall need">
      <TriangleAlert data-tone="red" />
      <div>
        <div className="line">
          <Link href={decisionPath(decision.id)} className="row-link clip">
            {decision.triggers[0]?.excerpt || threadKey(decision.threadId)}
          </Link>
          <Badge tone="red">{t.notEvaluated}</Badge>
          <span className="wide-only">
            <Time at={decision.at} />
          </span>
        </div>
        <p className="muted clamp">{decision.reason}</p>
      </div>
      <div className="line">
        <EvaluateButton triggerIds={decision.triggers.map(({ id }) => id)} />
      </div>
    </li>
  )
}
