import { Link } from 'wouter'
import { sourcePath, threadPath } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { CodeText } from '../components/code-text.tsx'
import { Copy } from '../components/copy.tsx'
import { Loaded } from '../components/loaded.tsx'
import { Notice } from '../components/notice.tsx'
import { OutsideLink } from '../components/outside-link.tsx'
import { Fact, Page } from '../components/page.tsx'
import { formatMoment } from '../language/format.ts'
import { common, dispositions } from '../language/terms.ts'
import { recorded, words } from '../language/words.ts'
import { TriggerMessage } from '../records/trigger-message.tsx'

const t = words({
  trigger: ['Trigger', '触发'],
  sender: ['Sender', '发送者'],
  time: ['Time', '时间'],
  event: ['Event', '事件'],
  link: ['Link', '链接'],
})

export default function Trigger({ id }: { id: string }) {
  const query = useRead('GET /api/triggers/{id}', { id })
  return (
    <Page narrow title={t.trigger} parent={{ href: '/threads', label: common.threads }}>
      <Loaded query={query}>
        {(trigger) => (
          <>
            {'text' in trigger ? (
              <ul className="timeline">
                <TriggerMessage trigger={trigger} known={[]} />
              </ul>
            ) : (
              <Notice tone="neutral">
                <b>{dispositions.filtered}</b>
                <p>
                  <CodeText text={recorded(trigger.disposition.reason ?? '')} />
                </p>
              </Notice>
            )}
            <dl className="facts">
              <Fact name={common.source}>
                <Link className="link" href={sourcePath(trigger.source)}>
                  {trigger.source}
                </Link>
              </Fact>
              {'threadIds' in trigger && (
                <Fact name={common.threads}>
                  {trigger.threadIds.map((thread) => (
                    <div key={thread}>
                      <Link className="link" href={threadPath(thread)}>
                        {thread}
                      </Link>
                    </div>
                  ))}
                </Fact>
              )}
              {trigger.actor && 'id' in trigger.actor && <Fact name={t.sender}>{trigger.actor.name}</Fact>}
              <Fact name={t.time}>{formatMoment(trigger.at)}</Fact>
              <Fact name={t.event}>
                <Copy text={trigger.eventId} />
              </Fact>
              {trigger.url && (
                <Fact name={t.link}>
                  <OutsideLink href={trigger.url}>{trigger.url}</OutsideLink>
                </Fact>
              )}
            </dl>
          </>
        )}
      </Loaded>
    </Page>
  )
}
