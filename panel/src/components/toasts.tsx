import { CircleAlert, CircleCheck, X } from 'lucide-react'
import { useEffect, useState } from 'react'
import { common } from '../language/terms.ts'
import { IconButton } from './button.tsx'

interface Toast {
  text: string
  failed: boolean
}

const SHOWN_MS = 4000
let show: ((toast: Toast) => void) | undefined

export const toast = (text: string) => show?.({ text, failed: false })
export const toastError = (error: Error) => show?.({ text: error.message, failed: true })

/** The newest message only. A failure stays until it is closed. */
export function Toasts() {
  const [current, setCurrent] = useState<Toast>()
  useEffect(() => {
    show = setCurrent
    if (!current || current.failed) return undefined
    const timer = setTimeout(() => setCurrent(undefined), SHOWN_MS)
    return () => clearTimeout(timer)
  }, [current])
  return (
    <div className="toasts" role="status">
      {current && (
        <div className="line">
          {current.failed ? <CircleAlert data-tone="red" /> : <CircleCheck data-tone="green" />}
          <span className="grow">{current.text}</span>
          <IconButton icon={X} label={common.close} onClick={() => setCurrent(undefined)} />
        </div>
      )}
    </div>
  )
}
