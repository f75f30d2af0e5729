import { useMutation } from '@tanstack/react-query'
import { Eye } from 'lucide-react'
import { useState } from 'react'
import type { Settings } from '../../../../src/api/types.ts'
import { call } from '../../api/client.ts'
import { Button } from '../../components/button.tsx'
import { Dialog } from '../../components/dialog.tsx'
import { Field } from '../../components/field.tsx'
import { Section } from '../../components/page.tsx'
import { toastError } from '../../components/toasts.tsx'
import { names, words } from '../../language/words.ts'
import { useDraft } from './draft.ts'
import { SaveBar } from './save-bar.tsx'

type Prompts = Settings['prompts']

const t = words({
  title: ["Your team's text", '团队提示词'],
  hint: ['Added to what the models are told. It grants no authority.', '会加入发给模型的提示词中，但不授予任何权限。'],
  preview: ['Preview', '预览'],
  previewTitle: ['What the models are told', '模型收到的提示词'],
  worker: ['Executor Session', '执行器 Session'],
  orchestrator: ['Main Session', '主 Session'],
})

const labels = names<keyof Prompts>({
  communication: ['Communication', '沟通方式'],
  scope: ['Scope', '工作范围'],
  delivery: ['Delivery', '交付要求'],
  identities: ['Identities', '身份说明'],
})

const hints = names<keyof Prompts>({
  communication: ['Language, tone and length of its messages.', '消息的语言、语气和长度。'],
  scope: ['What the team does and does not want done.', '团队希望和不希望它做的事。'],
  delivery: ['What finished work looks like: tests, commits, pull requests.', '怎样才算完成：测试、提交、拉取请求。'],
  identities: ['Who is who across Sources.', '同一个人在不同来源上的账号。'],
})

export function PromptsForm({ settings }: { settings: Settings }) {
  const draft = useDraft('prompts', settings, settings.prompts, (prompts) => ({ prompts }))
  const preview = useMutation({
    mutationFn: () => call('POST /api/prompts/preview', { body: { prompts: draft.value } }),
    onError: toastError,
  })
  return (
    <>
      <Section
        title={t.title}
        hint={t.hint}
        actions={
          <Button icon={Eye} onClick={() => preview.mutate()}>
            {t.preview}
          </Button>
        }
      >
        <div className="card padded stack roomy">
          {(Object.keys(labels) as (keyof Prompts)[]).map((key) => (
            <Field key={key} label={labels[key]} hint={hints[key]}>
              {(control) => (
                <textarea
                  {...control}
                  value={draft.value[key] ?? ''}
                  onChange={(event) => draft.edit({ ...draft.value, [key]: event.target.value || undefined })}
                />
              )}
            </Field>
          ))}
        </div>
      </Section>
      <SaveBar draft={draft} />
      {preview.data && <Preview texts={preview.data} onClose={preview.reset} />}
    </>
  )
}

const ROLES = ['worker', 'orchestrator'] as const

function Preview({ texts, onClose }: { texts: Record<(typeof ROLES)[number], string>; onClose: () => void }) {
  const [role, setRole] = useState<keyof typeof texts>('worker')
  return (
    <Dialog title={t.previewTitle} wide onClose={onClose}>
      <div className="line filters">
        {ROLES.map((each) => (
          <Button key={each} aria-current={each === role || undefined} onClick={() => setRole(each)}>
            {t[each]}
          </Button>
        ))}
      </div>
      <pre className="well">{texts[role]}</pre>
    </Dialog>
  )
}
