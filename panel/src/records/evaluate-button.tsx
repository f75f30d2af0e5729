import { useMutation } from '@tanstack/react-query'
import { RotateCw } from 'lucide-react'
import { call } from '../api/client.ts'
import { Button } from '../components/button.tsx'
import { toast, toastError } from '../components/toasts.tsx'
import { words } from '../language/words.ts'

const t = words({
  again: ['Evaluate again', '重新评估'],
  queued: ["Sent to Eval, under today's Policy", '已按当前策略送交评估'],
})

export function EvaluateButton({ triggerIds, look }: { triggerIds: string[]; look?: 'ghost' }) {
  const { mutate, isPending } = useMutation({
    mutationFn: () => Promise.all(triggerIds.map((id) => call('POST /api/triggers/{id}/evaluate', { id }))),
    onSuccess: () => toast(t.queued),
    onError: toastError,
  })
  return (
    <Button look={look} icon={RotateCw} disabled={isPending} onClick={() => mutate()}>
      {t.again}
    </Button>
  )
}
