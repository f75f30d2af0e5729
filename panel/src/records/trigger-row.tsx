import { Link } from 'wouter'
import type { DisposedTrigger, FilteredTrigger } from '../../../src/api/types.ts'
import { triggerPath } from '../address.ts'
import { Badge } from '../components/badge.tsx'
import { CodeText } from '../components/code-text.tsx'
import { Time } from '../components/time.tsx'
import { dispositions } from '../language/terms.ts'
import { recorded } from '../language/words.ts'
import { actorName } from './naming.ts'

const EXCERPT = 200

export function TriggerRow({ trigger }: { trigger: DisposedTrigger | FilteredTrigger }) {
  const { state, reason } = trigger.disposition
  const text = 'text' in trigger ? trigger.text.slice(0, EXCERPT) : recorded(reason ?? '')
  return (
    <li className="row">
      <Badge>{dispositions[state]}</Badge>
      <Link href={triggerPath(trigger.id)} className="row-link clamp grow">
        <CodeText text={text.replace(/\s+/g, ' ') || trigger.eventId} />
      </Link>
      <span className="row-note muted small clip wide-only">
        {trigger.actor ? actorName(trigger.actor) : trigger.eventId}
      </span>
      <Time at={trigger.at} />
    </li>
  )
}
