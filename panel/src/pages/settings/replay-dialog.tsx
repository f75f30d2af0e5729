import { useQuery } from '@tanstack/react-query'
import { ArrowRight } from 'lucide-react'
import { useState } from 'react'
import type { Answer, Body, ReplayLine, Settings } from '../../../../src/api/types.ts'
import { send } from '../../api/client.ts'
import { Badge } from '../../components/badge.tsx'
import { Button } from '../../components/button.tsx'
import { Dialog } from '../../components/dialog.tsx'
import { ErrorNotice, Notice } from '../../components/notice.tsx'
import { plural, recorded, words } from '../../language/words.ts'
import { DecisionBadge, Verdicts } from '../../records/decision.tsx'
import { actorName, threadKey } from '../../records/naming.ts'

const t = words({
  title: ['Replay of your draft', '草稿回放'],
  hint: [
    'What the draft would have made of recent Decisions. Nothing is changed.',
    '用草稿重新判断近期的决定，不会产生任何实际影响。',
  ],
  running: ['Replaying…', '正在回放…'],
  result: [
    (differ: number, all: number) => `${differ} of ${plural(all, 'Decision')} would differ`,
    (differ: number, all: number) => `${all} 个决定中有 ${differ} 个会不同`,
  ],
  unsettled: [
    (count: number) => `Only the model can judge ${count} of them, which uses tokens.`,
    (count: number) => `其中 ${count} 个只能由模型判断，这会消耗 Token。`,
  ],
  cutOff: ['The replay was cut off.', '回放被中断。'],
  askModel: ['Ask the model', '询问模型'],
  attach: ['Attach', '附加'],
  'follow-up': ['Follow-up', '后续消息'],
})

type Difference = Answer<'POST /api/policy/replay'>['differences'][number]

/** Asked for as lines, since a real model may take minutes. Closing the dialog ends it. */
async function runReplay(
  body: Body<'POST /api/policy/replay'>,
  signal: AbortSignal,
  onProgress: (text: string) => void,
) {
  const response = await send('POST /api/policy/replay', { body }, { accept: 'application/x-ndjson', signal })
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader()
  let rest = ''
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n')
    rest = lines.pop() ?? ''
    for (const line of lines.filter(Boolean).map((text): ReplayLine => JSON.parse(text))) {
      if ('result' in line) return line.result
      if ('error' in line) throw new Error(line.error.message)
      onProgress(`${line.progress.done}/${line.progress.total}`)
    }
  }
  throw new Error(t.cutOff)
}

function Outcome({ outcome }: { outcome: Difference['after'] }) {
  return outcome === 'attach' || outcome === 'follow-up' ? (
    <Badge>{t[outcome]}</Badge>
  ) : (
    <DecisionBadge kind={outcome} />
  )
}

/** What costs nothing is replayed at once. The model is asked only on a second click. */
export function ReplayDialog({ policy, onClose }: { policy: Settings['policy']; onClose: () => void }) {
  const [modelRuns, setModelRuns] = useState(0)
  const [progress, setProgress] = useState('')
  const { data, error, isPending } = useQuery({
    // Not under a route's name, or every change in the service would run it again.
    queryKey: ['replay', { policy, modelRuns }],
    queryFn: ({ signal }) => runReplay({ policy, askModel: modelRuns > 0 }, signal, setProgress),
    gcTime: 0,
  })
  return (
    <Dialog title={t.title} wide onClose={onClose}>
      <p className="muted">{t.hint}</p>
      <ErrorNotice error={error} />
      <p className="lead" role="status">
        {isPending ? `${t.running} ${progress}` : data && t.result(data.differences.length, data.replayed)}
      </p>
      {data?.unsettled[0] && (
        <Notice tone="amber" action={<Button onClick={() => setModelRuns(modelRuns + 1)}>{t.askModel}</Button>}>
          {t.unsettled(data.unsettled.length)} {modelRuns > 0 && recorded(data.unsettled[0].reason)}
        </Notice>
      )}
      {data?.differences[0] && (
        <ul className="card rows">
          {data.differences.map(({ decisionId, threadId, trigger, before, after, reason, rules }) => (
            <li key={decisionId} className="row tall wrap">
              <div className="stack tight difference">
                <p className="strong clip">{trigger.excerpt}</p>
                <p className="muted">
                  {actorName(trigger.sender)} · {threadKey(threadId)} · {recorded(reason)}
                </p>
                <Verdicts rules={rules} />
              </div>
              <div className="line">
                <Outcome outcome={before} />
                <ArrowRight data-tone="neutral" />
                <Outcome outcome={after} />
              </div>
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  )
}
