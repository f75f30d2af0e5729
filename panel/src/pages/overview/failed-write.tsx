import { MailX, Send } from 'lucide-react'
import { Link } from 'wouter'
import type { Write } from '../../../../src/api/types.ts'
import { threadPath, ticketPath } from '../../address.ts'
import { useAction } from '../../api/queries.ts'
import { Button } from '../../components/button.tsx'
import { ConfirmButton } from '../../components/confirm-button.tsx'
import { Time } from '../../components/time.tsx'
import { words } from '../../language/words.ts'
import { threadKey } from '../../records/naming.ts'

const t = words({
  notSent: [(thread: string) => `A write to ${thread} failed`, (thread: string) => `向 ${thread} 写入失败`],
  resend: ['Send again', '重新发送'],
  dismiss: ['Dismiss', '放弃'],
  question: ['Dismiss this write?', '放弃这次写入？'],
  consequence: ['It is not sent, and leaves the timeline.', '它不会再发送，并将从时间线中移除。'],
})

export function FailedWriteRow({ write: { id, ticketId, threadId, content, error, createdAt } }: { write: Write }) {
  const resend = useAction('POST /api/writes/{id}/resend', { id })
  const dismiss = useAction('POST /api/writes/{id}/dismiss', { id })
  return (
    <li className="row tall need">
      <MailX data-tone="red" />
      <div>
        <div className="line">
          <Link href={ticketId ? ticketPath(ticketId) : threadPath(threadId)} className="row-link clip">
            {t.notSent(threadKey(threadId))}
          </Link>
          <span className="wide-only">
            <Time at={createdAt} />
          </span>
        </div>
        {content.type === 'message' && <p className="clip">{content.text}</p>}
        <p className="muted clamp">{error}</p>
      </div>
      <div className="line">
        {content.type !== 'pull-request' && (
          <Button icon={Send} disabled={resend.pending} onClick={resend.run}>
            {t.resend}
          </Button>
        )}
        <ConfirmButton
          look="ghost"
          disabled={dismiss.pending}
          question={t.question}
          consequence={t.consequence}
          onConfirm={dismiss.run}
        >
          {t.dismiss}
        </ConfirmButton>
      </div>
    </li>
  )
}
