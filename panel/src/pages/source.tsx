import { Funnel } from 'lucide-react'
import { Link } from 'wouter'
import { useQueryValues } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Loaded, NotFound } from '../components/loaded.tsx'
import { Empty, Page, Section } from '../components/page.tsx'
import { Paged } from '../components/paged.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { ProblemRow } from '../records/problem-row.tsx'
import { Refused, SourceHealth, sourceSummary } from '../records/source.tsx'
import { TriggerRow } from '../records/trigger-row.tsx'

const t = words({
  filtered: ['What it filtered', '被过滤的事件'],
  hint: [
    'Events outside what it listens to. Only the id and the reason are kept.',
    '监听范围之外的事件，只保留 id 和原因。',
  ],
  none: ['Nothing was filtered', '没有被过滤的事件'],
})

export default function Source({ name }: { name: string }) {
  const sources = useRead('GET /api/sources', {})
  const filtered = useRead('GET /api/sources/{source}/filtered', {
    source: name,
    query: { cursor: useQueryValues().cursor },
  })
  const settings = (
    <Link className="button" href="/settings/sources">
      {common.settings}
    </Link>
  )
  return (
    <Page title={name} parent={{ href: '/sources', label: common.sources }} actions={settings}>
      <Loaded query={sources}>
        {({ items }) => {
          const source = items.find((each) => each.name === name)
          if (!source) return <NotFound />
          return (
            <>
              <div className="stack">
                <div className="line">
                  <SourceHealth source={source} />
                  <span className="muted">{sourceSummary(source)}</span>
                </div>
                {source.problems.length > 0 && (
                  <ul className="card rows">
                    {source.problems.map((problem) => (
                      <ProblemRow key={problem.key} problem={problem} />
                    ))}
                  </ul>
                )}
              </div>
              <Refused source={name} />
              <Section title={t.filtered} hint={t.hint}>
                <Paged query={filtered} empty={<Empty icon={Funnel} title={t.none} />}>
                  {(triggers) => triggers.map((trigger) => <TriggerRow key={trigger.id} trigger={trigger} />)}
                </Paged>
              </Section>
            </>
          )
        }}
      </Loaded>
    </Page>
  )
}
