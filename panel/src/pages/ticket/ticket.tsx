import type { TicketDetail } from '../../../../src/api/types.ts'
import { ticketPath } from '../../address.ts'
import { useRead } from '../../api/queries.ts'
import { Loaded } from '../../components/loaded.tsx'
import { Notice } from '../../components/notice.tsx'
import { Page, Tabs } from '../../components/page.tsx'
import { Prose } from '../../components/prose.tsx'
import { common, needs } from '../../language/terms.ts'
import { words } from '../../language/words.ts'
import { NeedAction, wantedBy } from '../../records/need.tsx'
import { RetryButton, StopButton, TicketComposer } from '../../records/ticket-actions.tsx'
import { needLook, TicketState } from '../../records/ticket-state.tsx'
import { Details } from './details.tsx'
import { Diff } from './diff.tsx'
import { Mandate } from './mandate.tsx'
import { Timeline } from './timeline.tsx'
import { Transcript } from './transcript.tsx'
import './ticket.css'

const t = words({
  timeline: ['Timeline', '时间线'],
  transcript: ['Transcript', '执行记录'],
  diff: ['Diff', '变更'],
})

const TABS = ['timeline', 'transcript', 'diff'] as const

export default function Ticket({ id, tab }: { id: string; tab?: string }) {
  const query = useRead('GET /api/tickets/{id}', { id })
  const current = TABS.find((each) => each === tab) ?? 'timeline'
  const tabs = TABS.map((each) => ({
    href: each === 'timeline' ? ticketPath(id) : `${ticketPath(id)}/${each}`,
    label: t[each],
    current: each === current,
  }))
  return (
    <Page
      title={id}
      parent={{ href: '/tickets', label: common.tickets }}
      actions={query.data && <Actions ticket={query.data} />}
    >
      <Loaded query={query}>
        {(ticket) => (
          <div className={current === 'diff' ? undefined : 'with-aside'}>
            <div className="stack roomy">
              <div className="line wrap">
                <h2 className="headline">{ticket.title}</h2>
                <TicketState ticket={ticket} />
              </div>
              <Needs ticket={ticket} />
              <Mandate ticket={ticket} />
              <Tabs tabs={tabs} />
              {current === 'timeline' && <Timeline ticket={ticket} />}
              {current === 'transcript' && <Transcript ticket={ticket} />}
              {current === 'diff' && <Diff id={id} />}
              {ticket.mandateStatus === 'standing' && ticket.needs !== 'question' && <TicketComposer ticket={ticket} />}
            </div>
            {current !== 'diff' && <Details ticket={ticket} />}
          </div>
        )}
      </Loaded>
    </Page>
  )
}

/** What a need calls for is offered beside that need. */
function Actions({ ticket }: { ticket: TicketDetail }) {
  if (ticket.mandateStatus !== 'standing') return null
  return (
    <>
      {ticket.state === 'open' && !ticket.needs && <RetryButton ticket={ticket} />}
      <StopButton ticket={ticket} look={ticket.state === 'ended' ? 'ghost' : undefined} />
    </>
  )
}

function Needs({ ticket }: { ticket: TicketDetail }) {
  return (
    <>
      {wantedBy(ticket).map(({ need, text }) => (
        <Notice key={need} {...needLook(need)} action={<NeedAction ticket={ticket} need={need} />}>
          <b>{needs[need]}</b>
          <Prose text={text} />
        </Notice>
      ))}
      {ticket.needs === 'question' && <TicketComposer ticket={ticket} />}
    </>
  )
}
