import { Ban, Check, Flag, GitCommitHorizontal, Link2, Link2Off, Play, RotateCw, ShieldOff, Undo2 } from 'lucide-react'
import { Link } from 'wouter'
import type { TimelineEntry } from '../../../../src/api/types.ts'
import { threadPath, triggerPath } from '../../address.ts'
import { CodeText } from '../../components/code-text.tsx'
import { outcomes, reports } from '../../language/terms.ts'
import { recorded, words } from '../../language/words.ts'
import { threadKey } from '../../records/naming.ts'
import { LOOKS } from '../../records/ticket-state.tsx'
import type { EventLook } from './event.tsx'

const t = words({
  reported: [(status: string) => `Report: ${status}`, (status: string) => `报告：${status}`],
  published: ['Pushed', '已推送'],
  refused: [(tool: string) => `The host refused ${tool}`, (tool: string) => `${tool} 被拒绝`],
  attached: ['Attached to', '已附加到'],
  bound: ['Subscribed to', '已订阅'],
  followed: ['Follows for context', '为获取上下文而关注'],
  dropped: ['Dropped its Subscription to', '已丢弃订阅'],
  handedBack: ['Handed a message back', '退回了一条消息'],
  withdrawn: ['Mandate withdrawn', '授权已撤回'],
  revoked: ['Mandate revoked', '授权已撤销'],
  resumed: ['Resumed', '已恢复'],
  retried: ['An operator retried it', '操作员发起了重试'],
  approved: ['An operator approved it', '操作员已批准'],
})

const REPORT_TONES = {
  progress: 'neutral',
  waiting: 'neutral',
  dropped: 'neutral',
  ready: 'green',
  blocked: 'amber',
  failed: 'red',
} as const
const ICONS = { resumed: Play, retried: RotateCw, approved: Check }

export function lookOf(
  happening: Extract<TimelineEntry, { type: 'history' }>['happening'],
  unsaid: (text: string) => string,
): EventLook {
  switch (happening.type) {
    case 'reported': {
      const { status, summary } = happening
      return {
        icon: Flag,
        tone: REPORT_TONES[status],
        title: t.reported(reports[status]),
        detail: <CodeText text={unsaid(summary)} />,
      }
    }
    case 'published':
      return {
        icon: GitCommitHorizontal,
        title: t.published,
        detail: (
          <>
            <code className="chip">{happening.head.slice(0, 7)}</code> → {happening.branch}
          </>
        ),
      }
    case 'refused':
      return {
        icon: Ban,
        tone: 'amber',
        title: t.refused(happening.tool),
        detail: <CodeText text={happening.reason} />,
      }
    case 'attached':
    case 'bound':
    case 'followed':
    case 'dropped': {
      const { type, threadId, reason } = happening
      const detail = (
        <>
          <Link className="link" href={threadPath(threadId)}>
            {threadKey(threadId)}
          </Link>{' '}
          {reason && recorded(reason)}
        </>
      )
      return { icon: type === 'dropped' ? Link2Off : Link2, title: t[type], detail }
    }
    case 'handed-back':
      return {
        icon: Undo2,
        title: t.handedBack,
        detail: (
          <Link className="link" href={triggerPath(happening.triggerId)}>
            {happening.reason}
          </Link>
        ),
      }
    case 'ended':
      return { ...LOOKS[happening.outcome], title: outcomes[happening.outcome] }
    case 'withdrawn':
    case 'revoked':
      return { icon: ShieldOff, title: t[happening.type], detail: recorded(happening.reason) }
    case 'resumed':
    case 'retried':
    case 'approved':
      return { icon: ICONS[happening.type], title: t[happening.type] }
  }
}
