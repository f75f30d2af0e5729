import { Check, CircleCheck, CircleMinus, CircleSlash, Eye, type LucideIcon, TriangleAlert, X } from 'lucide-react'
import { Link } from 'wouter'
import type { Decision } from '../../../src/api/types.ts'
import { decisionPath, ticketPath } from '../address.ts'
import { Badge, type Tone } from '../components/badge.tsx'
import { Time } from '../components/time.tsx'
import { decisionKinds } from '../language/terms.ts'
import { recorded, words } from '../language/words.ts'
import { actorName, threadKey } from './naming.ts'
import './records.css'

const t = words({
  matches: ['Matches', '命中'],
  misses: ['Does not match', '未命中'],
})

const LOOKS: Record<keyof typeof decisionKinds, { icon: LucideIcon; tone: Tone }> = {
  accept: { icon: CircleCheck, tone: 'green' },
  'would-accept': { icon: Eye, tone: 'accent' },
  ignore: { icon: CircleMinus, tone: 'neutral' },
  stop: { icon: CircleSlash, tone: 'neutral' },
  unavailable: { icon: TriangleAlert, tone: 'red' },
}

export const listingOf = (decision: Decision) => (decision.wouldAccept ? 'would-accept' : decision.kind)

export function DecisionBadge({ kind }: { kind: keyof typeof decisionKinds }) {
  const { icon: Icon, tone } = LOOKS[kind]
  return (
    <Badge tone={tone}>
      <Icon />
      {decisionKinds[kind]}
    </Badge>
  )
}

export function Verdicts({ rules }: Pick<Decision, 'rules'>) {
  return rules.map(({ rule, matches, reason }) => (
    <p key={rule} className="verdict muted small">
      {matches ? (
        <Check data-tone="green" role="img" aria-label={t.matches} />
      ) : (
        <X data-tone="neutral" role="img" aria-label={t.misses} />
      )}
      <span>
        <code className="chip">{rule}</code> {reason}
      </span>
    </p>
  ))
}

export function TicketLinks({ ids }: { ids: string[] }) {
  return ids.map((id) => (
    <Link key={id} href={ticketPath(id)} className="id link">
      {id}
    </Link>
  ))
}

export function DecisionRow({ decision }: { decision: Decision }) {
  const [first] = decision.triggers
  return (
    <li className="row tall decision-row">
      <div>
        <DecisionBadge kind={listingOf(decision)} />
      </div>
      <div className="grow stack tight">
        <div className="line">
          <Link href={decisionPath(decision.id)} className="row-link clip">
            {decision.wouldAccept?.title || first?.excerpt || threadKey(decision.threadId)}
          </Link>
          <TicketLinks ids={decision.ticketIds} />
          <span className="grow" />
          <span className="row-note muted small clip wide-only">
            {actorName(first?.actor)} · {threadKey(decision.threadId)}
          </span>
        </div>
        <p className="muted clamp">{recorded(decision.reason)}</p>
        <Verdicts rules={decision.rules} />
      </div>
      <Time at={decision.at} />
    </li>
  )
}
