import { X } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { IconButton } from '../../components/button.tsx'
import { CodeText } from '../../components/code-text.tsx'
import { Checkbox, Field } from '../../components/field.tsx'
import { recorded, words } from '../../language/words.ts'
import { AddKey } from './add-key.tsx'
import { ValueInput } from './value-input.tsx'

const t = words({
  id: ['Id', 'id'],
  on: ['On', '开启'],
  remove: [(key: string) => `Remove ${key}`, (key: string) => `删除 ${key}`],
})

/** The part of JSON Schema that picks a control. */
export interface Schema {
  type?: string
  description?: string
  enum?: string[]
  items?: Schema
  properties?: Record<string, Schema>
  additionalProperties?: Schema
}

interface Props {
  name: string
  schema: Schema
  value: unknown
  onChange: (value: unknown) => void
}

function Select({ choices, ...select }: ComponentProps<'select'> & { choices: string[] }) {
  return (
    <select {...select} className="input">
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  )
}

/** A Source kind describes its own settings, so the panel knows none of them by name. */
export function SchemaField(props: Props) {
  const { name, schema, value, onChange } = props
  const hint = schema.description && recorded(schema.description)
  const group = (children: ReactNode) => (
    <div className="field" role="group" aria-label={name}>
      <span className="strong">{name}</span>
      {children}
      {hint && (
        <p className="muted small">
          <CodeText text={hint} />
        </p>
      )}
    </div>
  )
  if (schema.type === 'boolean')
    return group(
      <div className="checks">
        <Checkbox label={t.on} checked={value === true} onChange={onChange} />
      </div>,
    )
  if (schema.items?.enum) return group(<Several {...props} choices={schema.items.enum} />)
  if (schema.additionalProperties?.enum)
    return group(<ChoiceByKey {...props} choices={schema.additionalProperties.enum} />)
  const text = typeof value === 'string' ? value : ''
  return (
    <Field label={name} hint={hint}>
      {(control) => {
        if (schema.enum)
          return (
            <Select
              {...control}
              choices={schema.enum}
              value={text}
              onChange={(event) => onChange(event.target.value)}
            />
          )
        if (schema.type === 'string')
          return <input {...control} value={text} onChange={(event) => onChange(event.target.value || undefined)} />
        return <ValueInput {...control} value={value} onChange={onChange} />
      }}
    </Field>
  )
}

function Several({ value, choices, onChange }: Props & { choices: string[] }) {
  const chosen = new Set(value as string[] | undefined)
  const toggle = (choice: string) => onChange(choices.filter((each) => chosen.has(each) !== (each === choice)))
  return (
    <div className="checks">
      {choices.map((choice) => (
        <Checkbox key={choice} label={choice} checked={chosen.has(choice)} onChange={() => toggle(choice)} />
      ))}
    </div>
  )
}

function ChoiceByKey({ value, choices, onChange }: Props & { choices: string[] }) {
  const entries = Object.entries((value ?? {}) as Record<string, string>)
  const change = (next: unknown[][]) => onChange(Object.fromEntries(next))
  return (
    <>
      {entries.map(([key, choice], index) => (
        <div key={key} className="line keyed">
          <code className="clip grow" title={key}>
            {key}
          </code>
          <Select
            aria-label={key}
            choices={choices}
            value={choice}
            onChange={(event) => change(entries.with(index, [key, event.target.value]))}
          />
          <IconButton icon={X} label={t.remove(key)} onClick={() => change(entries.toSpliced(index, 1))} />
        </div>
      ))}
      <AddKey label={t.id} onAdd={(key) => change([...entries, [key, choices[0]]])} />
    </>
  )
}
