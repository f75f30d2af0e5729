import { Check, RotateCw } from 'lucide-react'
import type { Ticket } from '../../../src/api/types.ts'
import { call } from '../api/client.ts'
import { useAction } from '../api/queries.ts'
import { Button } from '../components/button.tsx'
import { Composer } from '../components/composer.tsx'
import { ConfirmButton } from '../components/confirm-button.tsx'
import { toast } from '../components/toasts.tsx'
import { words } from '../language/words.ts'

const t = words({
  approve: ['Approve', '批准'],
  approved: ['Approved', '已批准'],
  retry: ['Retry', '重试'],
  stop: ['Stop', '停止'],
  stopped: ['Stopped', '已停止'],
  stopQuestion: [(title: string) => `Stop “${title}”?`, (title: string) => `停止“${title}”？`],
  stopConsequence: [
    'Its Mandate is withdrawn, and its unread Inputs and unsent messages are discarded. It cannot be resumed.',
    '其授权将被撤回，未读的输入和未发出的消息将被丢弃。此后无法恢复。',
  ],
  write: ['Write to this Ticket', '给此工单留言'],
  answer: ['Write your answer…', '写下你的回答…'],
  steer: ['Steer the work, or add a detail…', '调整方向，或补充细节…'],
  onlyAgent: ['Goes to the agent only', '仅发送给智能体'],
  resumes: ['Writing resumes this Ticket', '留言将恢复此工单'],
  sent: ['Sent', '已发送'],
  revoked: [
    "Today's Policy no longer grants this Mandate, so it was revoked.",
    '当前策略已不再支持此授权，授权已被撤销。',
  ],
})

export function ApproveButton({ ticket: { id } }: { ticket: Ticket }) {
  const { run, pending } = useAction('POST /api/tickets/{id}/approve', { id }, t.approved)
  return (
    <Button icon={Check} disabled={pending} onClick={run}>
      {t.approve}
    </Button>
  )
}

export function RetryButton({ ticket: { id } }: { ticket: Ticket }) {
  const { run, pending } = useAction('POST /api/tickets/{id}/retry', { id })
  return (
    <Button icon={RotateCw} disabled={pending} onClick={run}>
      {t.retry}
    </Button>
  )
}

export function StopButton({ ticket: { id, title }, look }: { ticket: Ticket; look?: 'ghost' }) {
  const { run, pending } = useAction('POST /api/tickets/{id}/stop', { id }, t.stopped)
  return (
    <ConfirmButton
      look={look}
      disabled={pending}
      question={t.stopQuestion(title)}
      consequence={t.stopConsequence}
      onConfirm={run}
    >
      {t.stop}
    </ConfirmButton>
  )
}

export function TicketComposer({ ticket, autoFocus }: { ticket: Ticket; autoFocus?: boolean }) {
  async function send(text: string) {
    const { mandateStatus } = await call('POST /api/tickets/{id}/inputs', { id: ticket.id, body: { text } })
    if (mandateStatus !== 'standing') throw new Error(t.revoked)
    toast(t.sent)
  }
  const placeholder = ticket.needs === 'question' ? t.answer : t.steer
  return (
    <Composer draft={`ticket ${ticket.id}`} label={t.write} placeholder={placeholder} send={send} autoFocus={autoFocus}>
      {ticket.state === 'ended' ? t.resumes : t.onlyAgent}
    </Composer>
  )
}
