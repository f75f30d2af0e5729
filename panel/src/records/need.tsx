import { GitPullRequest } from 'lucide-react'
import type { WaitingTicket } from '../../../src/api/types.ts'
import type { Need } from '../../../src/domain/ticket.ts'
import { OutsideLink } from '../components/outside-link.tsx'
import { recorded, words } from '../language/words.ts'
import { ApproveButton, RetryButton } from './ticket-actions.tsx'

const t = words({
  publish: [
    'Text from someone who is not on the allowed list reached the agent. Read the diff before it is pushed.',
    '允许列表之外的人写的文字已送达智能体。请先查看变更，再批准推送。',
  ],
  turns: [
    'It took many turns in a row with no word from anyone who may instruct it.',
    '它已连续运行多轮，其间没有收到任何有权指示它的人的消息。',
  ],
  budget: ['It has reached a token budget. Approving lets it go on.', '已达到 Token 预算上限，批准后可继续。'],
  unanswered: ["It ended its turn without answering a person's request.", '它结束了本轮，却没有答复请求。'],
  review: ['Review', '去评审'],
})

/** The host's own reasons are told in the reader's language; the agent's words and errors are given as they are. */
export function attentionText({ kind, text }: WaitingTicket['attentions'][number]): string {
  if (kind === 'question') return text
  return kind === 'undelivered' ? recorded(text) : t[kind]
}

interface Wanted {
  need: Need
  text: string
}

export function wantedBy({ needs, attentions, lastReport }: WaitingTicket): Wanted[] {
  if (attentions.length > 0) return attentions.map((each) => ({ need: each.kind, text: attentionText(each) }))
  return needs ? [{ need: needs, text: lastReport?.summary ?? '' }] : []
}

/** What settles a need with one click. A question takes words instead. */
export function NeedAction({ ticket, need }: { ticket: WaitingTicket; need: Need }) {
  switch (need) {
    case 'question':
      return null
    case 'publish':
    case 'turns':
    case 'budget':
      return <ApproveButton ticket={ticket} />
    case 'undelivered':
    case 'unanswered':
    case 'blocked':
    case 'failed':
      return <RetryButton ticket={ticket} />
    case 'review': {
      const url = ticket.pullRequests.findLast(({ state }) => state === 'open')?.url
      return (
        url && (
          <OutsideLink className="button" href={url}>
            <GitPullRequest />
            {t.review}
          </OutsideLink>
        )
      )
    }
  }
}
