import { ArrowUpRight } from 'lucide-react'
import type { DisposedTrigger, ThreadDetail, Write } from '../../../src/api/types.ts'
import { useQueryValues } from '../address.ts'
import { useAction, useRead } from '../api/queries.ts'
import { Badge } from '../components/badge.tsx'
import { Composer } from '../components/composer.tsx'
import { ConfirmButton } from '../components/confirm-button.tsx'
import { Copy } from '../components/copy.tsx'
import { Loaded } from '../components/loaded.tsx'
import { OutsideLink } from '../components/outside-link.tsx'
import { Page, Section } from '../components/page.tsx'
import { Paged } from '../components/paged.tsx'
import { Prose } from '../components/prose.tsx'
import { common, roles } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { Message, WriteState } from '../records/message.tsx'
import { threadKey, threadTitle } from '../records/naming.ts'
import { writeAsOperator } from '../records/operator.ts'
import { ThreadRow } from '../records/thread-row.tsx'
import { TicketRow } from '../records/ticket-row.tsx'
import { TriggerMessage } from '../records/trigger-message.tsx'

const t = words({
  activity: ['Activity, newest first', '动态（最新在前）'],
  quiet: ['Nothing has been heard here yet.', '这里还没有任何触发。'],
  correlations: ['Correlations', '关联'],
  evaluating: ['Being evaluated', '评估中'],
  drop: ['Drop Subscriptions', '丢弃订阅'],
  dropped: ['Subscriptions dropped', '订阅已丢弃'],
  dropQuestion: ['Drop every Subscription of this Thread?', '丢弃此线程的所有订阅？'],
  dropConsequence: [
    'Its Tickets go on, but hear nothing more from here. New messages go to Eval.',
    '相关工单会继续，但不再收到这里的消息。新消息将送交评估。',
  ],
  write: ['Write on this Thread', '在此线程上发言'],
  placeholder: ['Follow up…', '继续补充…'],
})

export default function Thread({ id }: { id: string }) {
  const query = useRead('GET /api/threads/{id}', { id })
  const url = query.data?.url
  return (
    <Page
      narrow
      title={threadKey(id)}
      parent={{ href: '/threads', label: common.threads }}
      actions={
        url && (
          <OutsideLink className="button" href={url}>
            {common.original}
            <ArrowUpRight />
          </OutsideLink>
        )
      }
    >
      <Loaded query={query}>
        {(thread) => (
          <>
            <div className="stack tight">
              <h2 className="headline">{threadTitle(thread)}</h2>
              <div className="line">
                <Copy text={id} />
                {thread.evaluating && <Badge tone="accent">{t.evaluating}</Badge>}
              </div>
            </div>
            {thread.tickets.length > 0 && <Subscriptions thread={thread} />}
            <Activity thread={thread} />
            {thread.correlated.length > 0 && (
              <Section title={t.correlations}>
                <ul className="card rows">
                  {thread.correlated.map((each) => (
                    <ThreadRow key={each.id} thread={each} />
                  ))}
                </ul>
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  )
}

function Subscriptions({ thread: { id, tickets } }: { thread: ThreadDetail }) {
  const drop = useAction('POST /api/threads/{id}/drop-subscriptions', { id }, t.dropped)
  const button = (
    <ConfirmButton look="ghost" question={t.dropQuestion} consequence={t.dropConsequence} onConfirm={drop.run}>
      {t.drop}
    </ConfirmButton>
  )
  return (
    <Section title={common.subscriptions} actions={button}>
      <ul className="card rows">
        {tickets.map((ticket) => (
          <TicketRow key={ticket.id} ticket={ticket} note={roles[ticket.role]} />
        ))}
      </ul>
    </Section>
  )
}

const timeOf = (item: DisposedTrigger | Write) => ('content' in item ? item.createdAt : item.receivedAt)

function Activity({ thread: { id, source } }: { thread: ThreadDetail }) {
  const { cursor } = useQueryValues()
  const triggers = useRead('GET /api/threads/{id}/triggers', { id, query: { cursor, limit: 30 } })
  const decisions = useRead('GET /api/threads/{id}/decisions', { id })
  const writes = useRead('GET /api/threads/{id}/writes', { id }).data?.items ?? []
  const inbox = useRead('GET /api/sources', {}).data?.items.some((each) => each.name === source && each.takesEvents)

  /** The agent's latest messages go between the Triggers of the first page. */
  function withWrites(page: DisposedTrigger[]) {
    const since = triggers.data?.next ? Math.min(...page.map(timeOf)) : 0
    return [...(cursor ? [] : writes.filter((write) => write.createdAt >= since)), ...page].toSorted(
      (a, b) => timeOf(b) - timeOf(a),
    )
  }
  const send = (text: string, eventId: string) => writeAsOperator(source, { id: eventId, thread: threadKey(id), text })
  return (
    <Section title={t.activity}>
      {inbox && <Composer draft={`thread ${id}`} label={t.write} placeholder={t.placeholder} send={send} />}
      <Loaded query={decisions}>
        {({ items: known }) => (
          <Paged query={triggers} className="timeline" empty={<p className="muted">{t.quiet}</p>}>
            {(page) =>
              withWrites(page).map((item) =>
                'content' in item ? (
                  <Reply key={item.id} write={item} />
                ) : (
                  <TriggerMessage key={item.id} trigger={item} known={known} />
                ),
              )
            }
          </Paged>
        )}
      </Loaded>
    </Section>
  )
}

function Reply({ write }: { write: Write }) {
  if (write.content.type !== 'message') return null
  return (
    <Message speaker={{ type: 'agent' }} at={write.createdAt} url={write.url} tags={<WriteState write={write} />}>
      <Prose text={write.content.text} />
    </Message>
  )
}
