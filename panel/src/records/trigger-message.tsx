import { Link } from 'wouter'
import type { Decision, DisposedTrigger } from '../../../src/api/types.ts'
import { decisionPath } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Badge } from '../components/badge.tsx'
import { dispositions, gateRows, strengths } from '../language/terms.ts'
import { recorded, words } from '../language/words.ts'
import { DecisionBadge, listingOf, TicketLinks, Verdicts } from './decision.tsx'
import { EvaluateButton } from './evaluate-button.tsx'
import { Message, TriggerText } from './message.tsx'

const t = words({
  edit: ['edited', '编辑'],
  event: ['event', '事件'],
  handedBack: ['Handed back', '已退回'],
  gate: ['Gate: ', '准入：'],
})

function DecisionSummary({ decision, triggerId }: { decision: Decision; triggerId: string }) {
  const admission = decision.triggers.find(({ id }) => id === triggerId)
  return (
    <div className="stack tight">
      <div className="line wrap">
        <Link href={decisionPath(decision.id)} className="line">
          <DecisionBadge kind={listingOf(decision)} />
        </Link>
        <TicketLinks ids={decision.ticketIds} />
        <span>{recorded(decision.reason)}</span>
      </div>
      {admission?.strength && (
        <p className="muted small">
          {t.gate}
          {strengths[admission.strength]} · {gateRows[admission.row]}
        </p>
      )}
      <Verdicts rules={decision.rules} />
    </div>
  )
}

function FetchedDecision({ id, triggerId }: { id: string; triggerId: string }) {
  const decision = useRead('GET /api/decisions/{id}', { id }).data
  return decision && <DecisionSummary decision={decision} triggerId={triggerId} />
}

/** A Trigger with its Disposition. A Decision that is not among those `known` is read on its own. */
export function TriggerMessage({ trigger, known }: { trigger: DisposedTrigger; known: Decision[] }) {
  const { state, decisionIds, ticketIds, handBacks } = trigger.disposition
  const footer = (
    <div className="disposition">
      <div className="stack">
        {state === 'queued' && (
          <div className="line">
            <Badge tone="accent">{dispositions.queued}</Badge>
          </div>
        )}
        {state === 'fanned-out' && (
          <div className="line wrap">
            <Badge>{dispositions[state]}</Badge>
            <TicketLinks ids={ticketIds} />
          </div>
        )}
        {handBacks.map(({ ticketId, reason }) => (
          <div key={ticketId} className="line wrap">
            <Badge>{t.handedBack}</Badge>
            <TicketLinks ids={[ticketId]} />
            {recorded(reason)}
          </div>
        ))}
        {decisionIds.map((id) => {
          const decision = known.find((each) => each.id === id)
          return decision ? (
            <DecisionSummary key={id} decision={decision} triggerId={trigger.id} />
          ) : (
            <FetchedDecision key={id} id={id} triggerId={trigger.id} />
          )
        })}
      </div>
      {state === 'evaluated' && ticketIds.length <= handBacks.length && <EvaluateButton triggerIds={[trigger.id]} />}
    </div>
  )
  const tags = trigger.kind !== 'message' && <span className="muted">{t[trigger.kind]}</span>
  return (
    <Message speaker={trigger.actor} at={trigger.at} url={trigger.url} tags={tags} footer={footer}>
      <TriggerText trigger={trigger} />
    </Message>
  )
}
