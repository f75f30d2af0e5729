import { CircleDot } from 'lucide-react'
import { Link } from 'wouter'
import type { Stage } from '../../../src/domain/ticket.ts'
import { useQueryValues, withQuery } from '../address.ts'
import { useRead, useStatus } from '../api/queries.ts'
import { Loading } from '../components/loaded.tsx'
import { Empty, Page, Section, Tabs } from '../components/page.tsx'
import { Paged } from '../components/paged.tsx'
import { common, outcomes, stages } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { TicketRow } from '../records/ticket-row.tsx'

const t = words({
  ended: ['Ended', '已结束'],
  seeAll: ['See all', '查看全部'],
  none: ['No Tickets here', '这里没有工单'],
  noneYet: ['No Tickets yet', '还没有工单'],
  how: [
    'Mention the agent on one of its Sources, or ask for work here. Accepted work becomes a Ticket.',
    '在任一来源上提及智能体，或在此发起工作。接单后即成为工单。',
  ],
})

const STAGES: Stage[] = ['needs-person', 'working', 'queued', 'waiting']
const GROUP_SIZE = 10

type View = Stage | 'ended'

const labelOf = (view: View) => (view === 'ended' ? t.ended : stages[view])
const filterOf = (view: View) => (view === 'ended' ? { state: view } : { stage: view })
const pathOf = (view: View) => withQuery('/tickets', { stage: view })

export default function Tickets() {
  const { stage } = useQueryValues()
  const counts = useStatus().data?.stages
  const views = [...STAGES, 'ended' as const].map((view) => ({
    view,
    count: view === 'ended' ? undefined : counts?.[view],
  }))
  const current = views.find(({ view }) => view === stage)?.view
  const filled = views.filter(({ count }) => count !== 0)
  return (
    <Page title={common.tickets}>
      <div className="stack roomy">
        <Tabs
          tabs={[
            { href: '/tickets', label: common.all, current: !current },
            ...views.map(({ view, count }) => ({
              href: pathOf(view),
              label: labelOf(view),
              current: view === current,
              count,
            })),
          ]}
        />
        {current ? (
          <List view={current} />
        ) : (
          filled.map((group) => <Group key={group.view} {...group} alone={filled.length === 1} />)
        )}
      </div>
    </Page>
  )
}

function Group({ view, count, alone }: { view: View; count?: number; alone: boolean }) {
  const { data } = useRead('GET /api/tickets', { query: { ...filterOf(view), limit: GROUP_SIZE } })
  if (!data) return <Loading />
  if (data.items.length === 0) return alone && <Empty icon={CircleDot} title={t.noneYet} hint={t.how} />
  return (
    <Section
      title={labelOf(view)}
      count={count}
      actions={
        data.next && (
          <Link href={pathOf(view)} className="link small">
            {t.seeAll}
          </Link>
        )
      }
    >
      <ul className="card rows">
        {data.items.map((ticket) => (
          <TicketRow key={ticket.id} ticket={ticket} />
        ))}
      </ul>
    </Section>
  )
}

function List({ view }: { view: View }) {
  const values = useQueryValues()
  const all = Object.keys(outcomes) as (keyof typeof outcomes)[]
  const outcome = all.find((each) => each === values.outcome)
  const tickets = useRead('GET /api/tickets', {
    query: { ...(outcome ? { outcome } : filterOf(view)), cursor: values.cursor },
  })
  return (
    <>
      {view === 'ended' && (
        <div className="line wrap filters">
          {all.map((each) => (
            <Link
              key={each}
              className="button"
              aria-current={each === outcome || undefined}
              href={withQuery('/tickets', { stage: view, outcome: each === outcome ? undefined : each })}
            >
              {outcomes[each]}
            </Link>
          ))}
        </div>
      )}
      <Paged query={tickets} empty={<Empty icon={CircleDot} title={t.none} />}>
        {(items) => items.map((ticket) => <TicketRow key={ticket.id} ticket={ticket} />)}
      </Paged>
    </>
  )
}
