import { History, Plus, Trash2 } from 'lucide-react'
import { useState } from 'react'
import type { Settings } from '../../../../src/api/types.ts'
import { Button, IconButton } from '../../components/button.tsx'
import { Checkbox, Field } from '../../components/field.tsx'
import { Section } from '../../components/page.tsx'
import { words } from '../../language/words.ts'
import { useDraft } from './draft.ts'
import { modeMeanings, modes } from './modes.ts'
import { ReplayDialog } from './replay-dialog.tsx'
import { SaveBar } from './save-bar.tsx'
import { NO_PART, SourcePart, SyncButton } from './source-part.tsx'

const t = words({
  mode: ['Accept mode', '接单模式'],
  modeHint: ['What the agent does about work that nobody asked it for.', '对于没有人明确请求的工作，智能体如何处理。'],
  rules: ['Rules', '规则'],
  rulesHint: ['In plain words, the work that it may take on unasked.', '用平实的语言说明哪些工作可以主动接单。'],
  noRules: ['With no rule, the agent works only when asked.', '没有规则时，智能体只在被请求时工作。'],
  add: ['Add a rule', '添加规则'],
  remove: [(id: string) => `Remove the rule ${id}`, (id: string) => `删除规则 ${id}`],
  id: ['Id', '标识'],
  name: ['Name', '名称'],
  instruction: ['Instruction', '说明'],
  example: ['Fix a reported typo in existing text.', '修正现有文字中被指出的错别字。'],
  enabled: ['Enabled', '启用'],
  unattended: ["Publish without approval, even from a stranger's text", '即使源自陌生人的文字，也无需批准即可发布'],
  who: ['Who may ask for work', '谁可以发起工作'],
  whoHint: [
    "Each Source has its own lists, in that Source's own ids.",
    '每个来源各有自己的列表，使用该来源自己的 id。',
  ],
  replay: ['Replay', '回放'],
})

type Policy = Settings['policy']
type Rule = Policy['rules'][number]

/** Lists are typed a line each, so they hold blank lines until they are sent. */
function tidy(policy: Policy): Policy {
  const list = (lines: string[]) => lines.map((line) => line.trim()).filter(Boolean)
  const parts = Object.entries(policy.sources).map(([name, part]) => [
    name,
    { ...part, allowed: list(part.allowed), bots: list(part.bots) },
  ])
  return { ...policy, sources: Object.fromEntries(parts) }
}

function newRule(rules: Rule[]): Rule {
  let number = rules.length + 1
  while (rules.some(({ id }) => id === `rule-${number}`)) number += 1
  return { id: `rule-${number}`, instruction: '', enabled: true, unattended: false }
}

export function PolicyForm({ settings }: { settings: Settings }) {
  const draft = useDraft('policy', settings, settings.policy, (policy) => ({ policy: tidy(policy) }))
  const [replaying, setReplaying] = useState(false)
  const { mode, rules, sources } = draft.value
  const edit = (change: Partial<Policy>) => draft.edit({ ...draft.value, ...change })
  return (
    <>
      <Section title={t.mode} hint={t.modeHint}>
        <div className="fields" role="radiogroup" aria-label={t.mode}>
          {(Object.keys(modes) as Policy['mode'][]).map((each) => (
            <label key={each} className="card choice">
              <input type="radio" name="mode" checked={mode === each} onChange={() => edit({ mode: each })} />
              <span className="strong">{modes[each]}</span>
              <span className="muted small">{modeMeanings[each]}</span>
            </label>
          ))}
        </div>
      </Section>
      <Section
        title={t.rules}
        hint={t.rulesHint}
        actions={
          <Button icon={Plus} onClick={() => edit({ rules: [...rules, newRule(rules)] })}>
            {t.add}
          </Button>
        }
      >
        {rules.length === 0 && <p className="card padded muted">{t.noRules}</p>}
        {rules.map((rule, index) => (
          <RuleFields
            key={index}
            rule={rule}
            onChange={(change) => edit({ rules: rules.with(index, { ...rule, ...change }) })}
            onRemove={() => edit({ rules: rules.toSpliced(index, 1) })}
          />
        ))}
      </Section>
      <Section
        title={t.who}
        hint={t.whoHint}
        actions={Object.values(settings.policy.sources).some((part) => part.sync) && <SyncButton />}
      >
        {settings.sources.map(({ name, kind }) => (
          <SourcePart
            key={name}
            name={name}
            kind={kind}
            part={sources[name] ?? NO_PART}
            onChange={(part) => edit({ sources: { ...sources, [name]: part } })}
          />
        ))}
      </Section>
      <SaveBar draft={draft}>
        <Button icon={History} onClick={() => setReplaying(true)}>
          {t.replay}
        </Button>
      </SaveBar>
      {replaying && <ReplayDialog policy={tidy(draft.value)} onClose={() => setReplaying(false)} />}
    </>
  )
}

function RuleFields({
  rule,
  onChange,
  onRemove,
}: {
  rule: Rule
  onChange: (change: Partial<Rule>) => void
  onRemove: () => void
}) {
  return (
    <div className="card padded stack" role="group" aria-label={rule.id}>
      <div className="fields">
        <Field label={t.id}>
          {(control) => (
            <input
              {...control}
              className="input code"
              value={rule.id}
              onChange={(event) => onChange({ id: event.target.value })}
            />
          )}
        </Field>
        <Field label={t.name}>
          {(control) => (
            <input
              {...control}
              value={rule.name ?? ''}
              onChange={(event) => onChange({ name: event.target.value || undefined })}
            />
          )}
        </Field>
      </div>
      <Field label={t.instruction}>
        {(control) => (
          <textarea
            {...control}
            placeholder={t.example}
            value={rule.instruction}
            onChange={(event) => onChange({ instruction: event.target.value })}
          />
        )}
      </Field>
      <div className="line">
        <div className="checks grow">
          <Checkbox label={t.enabled} checked={rule.enabled} onChange={(enabled) => onChange({ enabled })} />
          <Checkbox
            label={t.unattended}
            checked={rule.unattended}
            onChange={(unattended) => onChange({ unattended })}
          />
        </div>
        <IconButton icon={Trash2} label={t.remove(rule.id)} onClick={onRemove} />
      </div>
    </div>
  )
}
