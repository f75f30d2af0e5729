import { useMutation } from '@tanstack/react-query'
import { type KeyboardEvent, type ReactNode, useState } from 'react'
import { common } from '../language/terms.ts'
import { Button } from './button.tsx'
import { ErrorNotice } from './notice.tsx'

interface Props {
  /** Names the draft, which outlives a closed dialog, a change of page and a reload. */
  draft: string
  label: string
  placeholder: string
  /** `id` stays the same until the text changes or is sent, so that sending again after a lost answer is harmless. */
  send: (text: string, id: string) => Promise<unknown>
  autoFocus?: boolean
  children?: ReactNode
}

const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36) ?? ''

export function Composer({ draft, label, placeholder, send, autoFocus, children }: Props) {
  const [{ text, id }, setMessage] = useState(() => ({ text: sessionStorage.getItem(draft) ?? '', id: randomId() }))
  function write(text: string) {
    setMessage({ text, id: randomId() })
    if (text) sessionStorage.setItem(draft, text)
    else sessionStorage.removeItem(draft)
  }
  const sending = useMutation({ mutationFn: () => send(text, id), onSuccess: () => write('') })
  const ready = text.trim() !== '' && !sending.isPending
  function sendOnShortcut(event: KeyboardEvent) {
    if (ready && event.key === 'Enter' && (event.metaKey || event.ctrlKey)) sending.mutate()
  }
  return (
    <div className="stack">
      <div className="composer">
        <textarea
          className="input"
          aria-label={label}
          placeholder={placeholder}
          value={text}
          autoFocus={autoFocus}
          readOnly={sending.isPending}
          onChange={(event) => write(event.target.value)}
          onKeyDown={sendOnShortcut}
        />
        <div className="line">
          <div className="grow line muted small">{children}</div>
          <Button look="primary" disabled={!ready} onClick={() => sending.mutate()}>
            {common.send}
          </Button>
        </div>
      </div>
      <ErrorNotice error={sending.error} />
    </div>
  )
}
