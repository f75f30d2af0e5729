import { Link } from 'wouter'
import { threadPath, triggerPath, versionPath } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Badge } from '../components/badge.tsx'
import { Loaded } from '../components/loaded.tsx'
import { Fact, Page, Section } from '../components/page.tsx'
import { Prose } from '../components/prose.tsx'
import { formatMoment } from '../language/format.ts'
import { common, gateRows, strengths } from '../language/terms.ts'
import { recorded, words } from '../language/words.ts'
import { DecisionBadge, listingOf, TicketLinks, Verdicts } from '../records/decision.tsx'
import { EvaluateButton } from '../records/evaluate-button.tsx'
import { actorName } from '../records/naming.ts'

const t = words({
  thread: ['Thread', '线程'],
  time: ['Time', '时间'],
  by: ['Decided by', '决定方式'],
  gate: ['The Gate alone, with no model call', '仅经准入，未调用模型'],
  assessment: ['An Assessment', '研判'],
  triggers: ['Triggers', '触发'],
  rules: ['Rule verdicts', '规则判定'],
  work: ['The work that it would accept', '本会接下的工作'],
})

export default function Decision({ id }: { id: string }) {
  const query = useRead('GET /api/decisions/{id}', { id })
  const { kind, triggers = [] } = query.data ?? {}
  const again = (kind === 'ignore' || kind === 'unavailable') && (
    <EvaluateButton triggerIds={triggers.map((each) => each.id)} />
  )
  return (
    <Page narrow title={id} parent={{ href: '/decisions', label: common.decisions }} actions={again}>
      <Loaded query={query}>
        {(decision) => (
          <>
            <div className="stack">
              <div className="line">
                <DecisionBadge kind={listingOf(decision)} />
                <TicketLinks ids={decision.ticketIds} />
              </div>
              <p className="lead plain">{recorded(decision.reason)}</p>
              <dl className="facts">
                <Fact name={t.thread}>
                  <Link className="link" href={threadPath(decision.threadId)}>
                    {decision.threadId}
                  </Link>
                </Fact>
                <Fact name={t.by}>{decision.evalId ? t.assessment : t.gate}</Fact>
                <Fact name={common.policyVersion}>
                  <Link className="link id" href={versionPath(decision.policyVersion)}>
                    {decision.policyVersion}
                  </Link>
                </Fact>
                <Fact name={t.time}>{formatMoment(decision.at)}</Fact>
              </dl>
            </div>
            {decision.wouldAccept && (
              <Section title={t.work}>
                <div className="card padded stack tight">
                  <b>{decision.wouldAccept.title}</b>
                  <Prose text={decision.wouldAccept.scope} />
                </div>
              </Section>
            )}
            {decision.rules.length > 0 && (
              <Section title={t.rules}>
                <div className="card padded stack">
                  <Verdicts rules={decision.rules} />
                </div>
              </Section>
            )}
            <Section title={t.triggers}>
              <ul className="card rows">
                {decision.triggers.map((trigger) => (
                  <li key={trigger.id} className="row tall">
                    <div className="grow">
                      <Link className="row-link clamp" href={triggerPath(trigger.id)}>
                        {trigger.excerpt || trigger.id}
                      </Link>
                      <p className="muted">
                        {actorName(trigger.actor)} · {gateRows[trigger.row]}
                      </p>
                    </div>
                    <Badge>{strengths[trigger.strength ?? 'none']}</Badge>
                  </li>
                ))}
              </ul>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  )
}
