import { UserX } from 'lucide-react'
import { Link } from 'wouter'
import type { Source } from '../../../src/api/types.ts'
import { triggerPath } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Badge } from '../components/badge.tsx'
import { Copy } from '../components/copy.tsx'
import { Section } from '../components/page.tsx'
import { Time } from '../components/time.tsx'
import { plural, words } from '../language/words.ts'
import { actorName } from './naming.ts'

const t = words({
  healthy: ['Healthy', '正常'],
  failing: ['Has a problem', '有问题'],
  off: ['Off', '已停用'],
  allowed: [(count: number) => `${count} on the allowed list`, (count: number) => `允许列表 ${count} 人`],
  refused: ['Refused', '被拒绝的人'],
  refusedHint: [
    'They addressed the agent and are not on the allowed list. To let one in, copy their id into the Policy.',
    '他们提及了智能体，但不在允许列表中。如需放行，请把其 id 复制到策略中。',
  ],
  times: [(count: number) => plural(count, 'time'), (count: number) => `${count} 次`],
})

export const sourceSummary = (source: Source) =>
  (source.kind === source.name ? '' : `${source.kind} · `) + t.allowed(source.allowed)

export function SourceHealth({ source }: { source: Source }) {
  if (!source.enabled) return <Badge>{t.off}</Badge>
  return source.healthy ? <Badge tone="green">{t.healthy}</Badge> : <Badge tone="red">{t.failing}</Badge>
}

/** On one Source, or on all. */
export function Refused({ source }: { source?: string }) {
  const senders = useRead('GET /api/refused', {}).data?.items.filter((each) => !source || each.source === source)
  if (!senders?.length) return null
  return (
    <Section title={t.refused} hint={t.refusedHint}>
      <ul className="card rows">
        {senders.map(({ source, actor, listedAs, times, at, triggerId }) => (
          <li key={triggerId} className="row">
            <UserX data-tone="neutral" />
            <Link href={triggerPath(triggerId)} className="row-link clip">
              {actorName(actor)}
            </Link>
            <Copy text={listedAs} />
            <span className="grow" />
            <span className="row-note muted small wide-only">
              {source} · {t.times(times)}
            </span>
            <Time at={at} />
          </li>
        ))}
      </ul>
    </Section>
  )
}
