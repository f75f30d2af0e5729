import { ArrowUpRight, Bot, Zap } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Actor, Trigger, Write } from '../../../src/api/types.ts'
import { Badge } from '../components/badge.tsx'
import { OutsideLink } from '../components/outside-link.tsx'
import { Prose } from '../components/prose.tsx'
import { Time } from '../components/time.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import mark from '../mark.svg'
import { actorName } from './naming.ts'
import './records.css'

const t = words({
  expired: ['Its text is no longer kept.', '原文已过保留期限。'],
  pending: ['Not sent yet', '尚未发送'],
  sending: ['Sending', '发送中'],
  failed: ['Could not be sent', '发送失败'],
  discarded: ['Discarded', '已丢弃'],
})

export type Speaker = Actor | { type: 'agent' }

function Avatar({ speaker }: { speaker: Speaker }) {
  if (speaker.type === 'agent') return <img className="avatar" src={mark} alt="" />
  const sign = speaker.type === 'none' ? <Zap /> : speaker.type === 'bot' ? <Bot /> : /./u.exec(speaker.name)?.[0]
  return (
    <span className="avatar" aria-hidden>
      {sign}
    </span>
  )
}

interface Props {
  speaker: Speaker
  at: number
  url?: string | null
  /** Beside the name. */
  tags?: ReactNode
  footer?: ReactNode
  children: ReactNode
}

export function Message({ speaker, at, url, tags, footer, children }: Props) {
  return (
    <li className="message">
      <Avatar speaker={speaker} />
      <div className="card">
        <div className="line">
          <div className="line wrap grow">
            <b className="clip">{speaker.type === 'agent' ? common.agent : actorName(speaker)}</b>
            {tags}
          </div>
          {url && (
            <OutsideLink href={url} className="muted quiet-link line" aria-label={common.original}>
              <ArrowUpRight />
            </OutsideLink>
          )}
          <Time at={at} />
        </div>
        {children}
        {footer && <footer className="stack">{footer}</footer>}
      </div>
    </li>
  )
}

export function WriteState({ write: { state, error } }: { write: Write }) {
  if (state === 'sent') return null
  return (
    <>
      <Badge tone={state === 'failed' ? 'red' : 'neutral'}>{t[state]}</Badge>
      {error && <span className="muted small">{error}</span>}
    </>
  )
}

export function TriggerText({ trigger }: { trigger: Trigger }) {
  return trigger.expired ? <p className="muted">{t.expired}</p> : <Prose text={trigger.text} />
}
