import { X } from 'lucide-react'
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import { common } from '../language/terms.ts'
import { IconButton } from './button.tsx'

interface Props {
  title: string
  wide?: boolean
  onClose: () => void
  children: ReactNode
}

/** Open while it is rendered. The browser holds the focus inside, closes it on Escape and gives the focus back. */
export function Dialog({ title, wide, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('textarea, [data-first]')?.focus()
    return () => dialog?.close()
  }, [])
  return (
    <dialog ref={ref} className={wide ? 'wide' : undefined} aria-labelledby={titleId} onCancel={onClose}>
      <header className="line">
        <h2 id={titleId} className="grow">
          {title}
        </h2>
        <IconButton icon={X} label={common.close} onClick={onClose} />
      </header>
      <div className="stack">{children}</div>
    </dialog>
  )
}
