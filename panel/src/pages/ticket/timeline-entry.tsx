import { Eye, GitPullRequest, Info, Play, Scale, Wrench, Zap } from 'lucide-react'
import type { TimelineEntry, Write } from '../../../../src/api/types.ts'
import { Badge } from '../../components/badge.tsx'
import { CodeText } from '../../components/code-text.tsx'
import { OutsideLink } from '../../components/outside-link.tsx'
import { Prose } from '../../components/prose.tsx'
import { formatDuration } from '../../language/format.ts'
import { common, needs } from '../../language/terms.ts'
import { recorded, words } from '../../language/words.ts'
import { Message, TriggerText, WriteState } from '../../records/message.tsx'
import { attentionText } from '../../records/need.tsx'
import { needLook } from '../../records/ticket-state.tsx'
import { Event } from './event.tsx'
import { lookOf } from './happening.tsx'

const t = words({
  founding: ['started this Ticket', '发起了此工单'],
  stranger: ['May not instruct', '无权指示'],
  unread: ['Not read yet', '尚未读取'],
  discarded: ['Discarded', '已丢弃'],
  'handed-back': ['Handed back', '已退回'],
  policy: ['The Policy changed', '策略已变更'],
  restarted: ['The worker was restarted', '执行器已重启'],
  unanswered: ['The worker was reminded to answer', '已提醒执行器作答'],
  'publish-released': ['Publishing was released', '发布已放行'],
  receipt: ['Acknowledged the request', '已确认收到请求'],
  pullRequest: ['Pull request', '拉取请求'],
  tool: [(name: string) => `Used ${name}`, (name: string) => `使用了 ${name}`],
  pending: ['Waiting for a worker', '等待执行器'],
  running: ['Working', '执行中'],
  worked: [(time: string) => `Worked for ${time}`, (time: string) => `执行了 ${time}`],
})

type Of<Type> = Extract<TimelineEntry, { type: Type }>

/** `unsaid` drops a text that also went out as a message, so that the timeline says each thing once. */
export function Entry({ entry, unsaid }: { entry: TimelineEntry; unsaid: (text: string) => string }) {
  switch (entry.type) {
    case 'input':
      return <InputEntry {...entry} />
    case 'write':
      return <WriteEntry write={entry.write} at={entry.at} />
    case 'history':
      return <Event {...lookOf(entry.happening, unsaid)} at={entry.at} />
    case 'assignment':
      return <AssignmentEntry {...entry} />
    case 'attention': {
      const { kind, clearedAt } = entry.attention
      const { icon, tone } = needLook(kind)
      const detail = <CodeText text={unsaid(attentionText(entry.attention))} />
      return <Event icon={icon} tone={clearedAt ? 'neutral' : tone} title={needs[kind]} detail={detail} at={entry.at} />
    }
  }
}

function InputEntry({ input: { content, state, founding, stranger }, at }: Of<'input'>) {
  const tags = (
    <>
      {founding && <span className="muted">{t.founding}</span>}
      {stranger && <Badge tone="amber">{t.stranger}</Badge>}
      {(state === 'unread' || state === 'discarded' || state === 'handed-back') && <Badge>{t[state]}</Badge>}
    </>
  )
  switch (content.kind) {
    case 'trigger': {
      const { trigger } = content
      if (trigger.kind === 'event' && !founding) {
        const [title = ''] = trigger.text.split('\n', 1)
        return (
          <Event
            icon={Zap}
            title={trigger.actor.type === 'none' ? '' : trigger.actor.name}
            detail={
              <OutsideLink className="quiet-link" href={trigger.url}>
                <CodeText text={title} />
              </OutsideLink>
            }
            at={at}
          />
        )
      }
      return (
        <Message speaker={trigger.actor} at={at} url={trigger.url} tags={tags}>
          <TriggerText trigger={trigger} />
        </Message>
      )
    }
    case 'operator':
      return (
        <Message speaker={{ type: 'person', id: '', name: common.operator }} at={at} tags={tags}>
          <Prose text={content.text} />
        </Message>
      )
    case 'policy':
      return <Event icon={Scale} title={t.policy} detail={content.text.split('\n').map(recorded).join('\n')} at={at} />
    case 'note':
      // The history has a line of its own for these two.
      if (content.note === 'retried' || content.note === 'resumed') return null
      return <Event icon={Info} title={t[content.note]} at={at} />
  }
}

function WriteEntry({ write, at }: { write: Write; at: number }) {
  const { content, url } = write
  const state = <WriteState write={write} />
  switch (content.type) {
    case 'message':
      return (
        <Message speaker={{ type: 'agent' }} at={at} url={url} tags={state}>
          <Prose text={content.text} />
        </Message>
      )
    case 'receipt':
      return <Event icon={Eye} title={t.receipt} detail={state} at={at} />
    case 'pull-request':
      return (
        <Event
          icon={GitPullRequest}
          tone="green"
          title={t.pullRequest}
          detail={
            <>
              <OutsideLink href={url}>{content.title}</OutsideLink> {state}
            </>
          }
          at={at}
        />
      )
    case 'tool':
      return (
        <Event
          icon={Wrench}
          title={t.tool(content.name)}
          detail={
            <>
              {url && <OutsideLink href={url}>{common.original}</OutsideLink>} {state}
            </>
          }
          at={at}
        />
      )
  }
}

function AssignmentEntry({ assignment: { state, startedAt, endedAt }, at }: Of<'assignment'>) {
  if (state !== 'ended')
    return <Event icon={Play} tone={state === 'running' ? 'accent' : 'neutral'} title={t[state]} at={at} />
  return startedAt && endedAt && <Event icon={Play} title={t.worked(formatDuration(endedAt - startedAt))} at={at} />
}
