import { ShieldCheck, ShieldOff } from 'lucide-react'
import { Link } from 'wouter'
import type { Ticket } from '../../../../src/api/types.ts'
import { decisionPath } from '../../address.ts'
import { Prose } from '../../components/prose.tsx'
import { words } from '../../language/words.ts'
import { actorName } from '../../records/naming.ts'

const t = words({
  mandate: ['Mandate', '授权'],
  asked: [
    (who: string, where: string) => `${who} asked for this on ${where}, and is allowed to.`,
    (who: string, where: string) => `${who} 在 ${where} 上明确提出，且有权发起工作。`,
  ],
  instructed: [
    (where: string) => `The configuration of ${where} instructs this.`,
    (where: string) => `由 ${where} 的配置中写明的指令发起。`,
  ],
  inferred: [
    (who: string, where: string, rules: string) =>
      `The agent took this on itself: what ${who} wrote on ${where} matched the rule ${rules}.`,
    (who: string, where: string, rules: string) => `智能体主动接单：${who} 在 ${where} 上写的内容命中了规则 ${rules}。`,
  ],
  inferredFromEvent: [
    (where: string, rules: string) => `The agent took this on itself: an event on ${where} matched the rule ${rules}.`,
    (where: string, rules: string) => `智能体主动接单：${where} 上的一个事件命中了规则 ${rules}。`,
  ],
  withdrawn: ['Withdrawn by a stop.', '已因停止而撤回。'],
  revoked: ['Revoked, as the Policy no longer grants it.', '策略已不再支持，授权已撤销。'],
  decision: ['See the Decision', '查看决定'],
})

function grounds({ strength, sender, rules, received: { source } }: Ticket['mandate']): string {
  if (strength === 'explicit') return sender.type === 'none' ? t.instructed(source) : t.asked(actorName(sender), source)
  const matched = rules.map((rule) => `“${rule}”`).join(', ')
  return sender.type === 'none' ? t.inferredFromEvent(source, matched) : t.inferred(actorName(sender), source, matched)
}

export function Mandate({
  ticket: {
    title,
    mandate,
    mandateStatus,
    decisionIds: [accept],
  },
}: {
  ticket: Ticket
}) {
  return (
    <section className="mandate" aria-label={t.mandate}>
      {mandateStatus === 'standing' ? <ShieldCheck data-tone="neutral" /> : <ShieldOff data-tone="neutral" />}
      <div className="stack tight">
        <div className="line">
          <b className="grow">{t.mandate}</b>
          {accept && (
            <Link className="link small" href={decisionPath(accept)}>
              {t.decision}
            </Link>
          )}
        </div>
        <p className="muted">
          {grounds(mandate)} {mandateStatus !== 'standing' && <b>{t[mandateStatus]}</b>}
        </p>
        <Prose
          text={mandate.scope.startsWith(`${title}\n`) ? mandate.scope.slice(title.length) : mandate.scope}
          shownAtFirst={400}
        />
      </div>
    </section>
  )
}
