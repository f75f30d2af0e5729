import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tone } from '../../components/badge.tsx'
import { Time } from '../../components/time.tsx'

export interface EventLook {
  icon: LucideIcon
  tone?: Tone
  title: string
  detail?: ReactNode
}

/** A line of the timeline that is nobody's message. */
export function Event({ icon: Icon, tone = 'neutral', title, detail, at }: EventLook & { at: number }) {
  return (
    <li className="event">
      <Icon data-tone={tone} />
      <div className="line">
        <p className="grow">
          <b>{title}</b> {detail}
        </p>
        <Time at={at} />
      </div>
    </li>
  )
}
