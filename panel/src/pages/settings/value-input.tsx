import { useState } from 'react'

function textOf(value: unknown): string {
  if (value === undefined) return ''
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** What is not JSON is a plain word, and the service says whether that will do. */
function valueOf(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text.trim() || undefined
  }
}

/** For a setting of any shape. */
export function ValueInput({
  value,
  onChange,
  ...control
}: {
  id: string
  value: unknown
  onChange: (value: unknown) => void
}) {
  const [typed, setTyped] = useState('')
  const current = textOf(value)
  function type(text: string) {
    setTyped(text)
    onChange(valueOf(text))
  }
  return (
    <input
      {...control}
      className="input code"
      value={textOf(valueOf(typed)) === current ? typed : current}
      onChange={(event) => type(event.target.value)}
    />
  )
}
