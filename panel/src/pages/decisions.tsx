import { Eye, Scale } from 'lucide-react'
import { Link } from 'wouter'
import { useQueryValues, withQuery } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Notice } from '../components/notice.tsx'
import { Empty, Page, Tabs } from '../components/page.tsx'
import { Paged } from '../components/paged.tsx'
import { common, decisionKinds } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { DecisionRow } from '../records/decision.tsx'

const t = words({
  none: ['No Decisions here', '这里没有决定'],
  hint: [
    'Each time the agent takes work on or lets it pass, the reason is kept here.',
    '智能体每次接单或忽略，理由都会记录在这里。',
  ],
  observed: [
    'Work that a rule matched in the mode Observe. In the mode Auto, each of these would have become a Ticket.',
    '在“观察”模式下命中规则的工作。若处于“自动”模式，它们都会成为工单。',
  ],
  edit: ['Edit the Policy', '编辑策略'],
})

export default function Decisions() {
  const values = useQueryValues()
  const kinds = Object.keys(decisionKinds) as (keyof typeof decisionKinds)[]
  const kind = kinds.find((each) => each === values.kind)
  const decisions = useRead('GET /api/decisions', { query: { kind, cursor: values.cursor } })
  const tabs = [undefined, ...kinds].map((each) => ({
    href: withQuery('/decisions', { kind: each }),
    label: each ? decisionKinds[each] : common.all,
    current: each === kind,
  }))
  return (
    <Page title={common.decisions}>
      <div className="stack roomy">
        <Tabs tabs={tabs} />
        {kind === 'would-accept' && (
          <Notice
            tone="accent"
            icon={Eye}
            action={
              <Link className="button" href="/settings">
                {t.edit}
              </Link>
            }
          >
            {t.observed}
          </Notice>
        )}
        <Paged query={decisions} empty={<Empty icon={Scale} title={t.none} hint={t.hint} />}>
          {(items) => items.map((decision) => <DecisionRow key={decision.id} decision={decision} />)}
        </Paged>
      </div>
    </Page>
  )
}
