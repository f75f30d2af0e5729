import { CircleCheck } from 'lucide-react'
import { Link } from 'wouter'
import type { Status } from '../../../../src/api/types.ts'
import { useRead, useStatus } from '../../api/queries.ts'
import { Loaded } from '../../components/loaded.tsx'
import { Page, Section } from '../../components/page.tsx'
import { common } from '../../language/terms.ts'
import { words } from '../../language/words.ts'
import { needCount, problemsOf } from '../../records/status.ts'
import { ProblemRow } from '../../records/problem-row.tsx'
import { TicketRow } from '../../records/ticket-row.tsx'
import { FailedWriteRow } from './failed-write.tsx'
import { Figures } from './figures.tsx'
import { FirstRun } from './first-run.tsx'
import { NeedsPerson } from './needs-person.tsx'
import './overview.css'

const t = words({
  calm: ['Nothing needs you', '没有需要你处理的事'],
  healthy: ['Everything is running.', '一切运行正常。'],
  problems: ['Problems', '问题'],
  latest: ['Latest work', '最近的工作'],
  allTickets: ['All Tickets', '全部工单'],
})

export function Overview() {
  const query = useStatus()
  return (
    <Page title={common.overview}>
      <Loaded query={query}>
        {(status) => (
          <>
            {needCount(status) > 0 ? <NeedsPerson status={status} /> : <Calm status={status} />}
            {status.missing.length > 0 && <FirstRun missing={status.missing} />}
            <Problems status={status} />
            <Figures status={status} />
            <LatestWork />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Calm({ status }: { status: Status }) {
  if (!status.healthy || status.failedWrites.length > 0 || status.missing.length > 0) return null
  return (
    <p className="line wrap">
      <CircleCheck data-tone="green" />
      <span className="lead">{t.calm}</span>
      {!status.paused && <span className="muted">{t.healthy}</span>}
    </p>
  )
}

function Problems({ status }: { status: Status }) {
  const { failedWrites } = status
  const problems = problemsOf(status)
  const count = problems.length + failedWrites.length
  if (count === 0) return null
  return (
    <Section title={t.problems} count={count}>
      <ul className="card rows">
        {problems.map((problem) => (
          <ProblemRow key={problem.key} problem={problem} />
        ))}
        {failedWrites.map((write) => (
          <FailedWriteRow key={write.id} write={write} />
        ))}
      </ul>
    </Section>
  )
}

const LATEST = 8

function LatestWork() {
  const latest = useRead('GET /api/tickets', { query: { limit: 2 * LATEST } }).data?.items ?? []
  const tickets = latest.filter(({ needs }) => !needs).slice(0, LATEST)
  if (tickets.length === 0) return null
  return (
    <Section
      title={t.latest}
      actions={
        <Link href="/tickets" className="link small">
          {t.allTickets}
        </Link>
      }
    >
      <ul className="card rows">
        {tickets.map((ticket) => (
          <TicketRow key={ticket.id} ticket={ticket} />
        ))}
      </ul>
    </Section>
  )
}
