import { useMutation } from '@tanstack/react-query'
import { ChevronRight, RefreshCw } from 'lucide-react'
import type { Settings } from '../../../../src/api/types.ts'
import { call } from '../../api/client.ts'
import { Button } from '../../components/button.tsx'
import { Field } from '../../components/field.tsx'
import { toast, toastError } from '../../components/toasts.tsx'
import { words } from '../../language/words.ts'
import { AdmissionTable } from './admission-table.tsx'
import { ValueInput } from './value-input.tsx'

const t = words({
  allowed: ['Allowed people', '允许的人'],
  bots: ['Listed bots', '列表中的机器人'],
  perLine: ['One a line.', '每行一个。'],
  botsHint: ['One a line. Never explicit.', '每行一个，强度至多为“推断”。'],
  sync: ['Sync the list from', '同步列表自'],
  syncHint: ['Optional: writers, or {"chat": "oc_123"}', '可选：writers 或 {"chat": "oc_123"}'],
  syncNow: ['Sync lists now', '立即同步列表'],
  synced: ['Lists synced', '列表已同步'],
  admission: ['Admission table', '准入表'],
})

type Part = Settings['policy']['sources'][string]

export const NO_PART: Part = { allowed: [], bots: [], admission: {} }

export function SourcePart({
  name,
  kind,
  part,
  onChange,
}: {
  name: string
  kind: string
  part: Part
  onChange: (part: Part) => void
}) {
  const list = (key: 'allowed' | 'bots', hint: string) => (
    <Field label={t[key]} hint={hint}>
      {(control) => (
        <textarea
          {...control}
          className="input code"
          value={part[key].join('\n')}
          onChange={({ target: { value } }) => onChange({ ...part, [key]: value ? value.split('\n') : [] })}
        />
      )}
    </Field>
  )
  const rows = Object.keys(part.admission).length
  return (
    <div className="card padded stack" role="group" aria-label={name}>
      <h3>
        {name} {kind !== name && <span className="count">{kind}</span>}
      </h3>
      <div className="fields">
        {list('allowed', t.perLine)}
        {list('bots', t.botsHint)}
        <Field label={t.sync} hint={t.syncHint}>
          {(control) => (
            <ValueInput
              {...control}
              value={part.sync}
              onChange={(sync) => onChange({ ...part, sync: sync as Part['sync'] })}
            />
          )}
        </Field>
      </div>
      <details>
        <summary className="line strong">
          <ChevronRight className="chevron" />
          {t.admission}
          {rows > 0 && <span className="count">{rows}</span>}
        </summary>
        <AdmissionTable table={part.admission} onChange={(admission) => onChange({ ...part, admission })} />
      </details>
    </div>
  )
}

export function SyncButton() {
  const { mutate, isPending } = useMutation({
    async mutationFn() {
      const errors = (await call('POST /api/policy/sync', {})).sources.flatMap((source) => source.errors)
      if (errors.length > 0) throw new Error(errors.join(' '))
    },
    onSuccess: () => toast(t.synced),
    onError: toastError,
  })
  return (
    <Button icon={RefreshCw} disabled={isPending} onClick={() => mutate()}>
      {t.syncNow}
    </Button>
  )
}
