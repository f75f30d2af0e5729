import { CircleAlert, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tone } from './badge.tsx'

interface Props {
  tone: Tone
  icon?: LucideIcon
  action?: ReactNode
  children: ReactNode
}

export function Notice({ tone, icon: Icon = CircleAlert, action, children }: Props) {
  return (
    <div className="notice" data-tone={tone} role={tone === 'red' ? 'alert' : undefined}>
      <Icon />
      <div className="grow plain">{children}</div>
      {action}
    </div>
  )
}

export function ErrorNotice({ error }: { error: Error | null }) {
  return error && <Notice tone="red">{error.message}</Notice>
}
