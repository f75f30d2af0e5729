import { type ReactNode, useId } from 'react'
import { CodeText } from './code-text.tsx'

interface Props {
  label: string
  hint?: string
  children: (control: { id: string; className: string; 'aria-describedby'?: string }) => ReactNode
}

export function Field({ label, hint, children }: Props) {
  const id = useId()
  const hintId = hint && `${id}-hint`
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: 'input', 'aria-describedby': hintId })}
      {hint && (
        <p id={hintId} className="muted small">
          <CodeText text={hint} />
        </p>
      )}
    </div>
  )
}

export function Checkbox(props: { label: string; checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="line">
      <input type="checkbox" checked={props.checked} onChange={(event) => props.onChange(event.target.checked)} />
      {props.label}
    </label>
  )
}
