import { MessagesSquare } from 'lucide-react'
import { Link } from 'wouter'
import type { Thread } from '../../../src/api/types.ts'
import { threadPath } from '../address.ts'
import { Time } from '../components/time.tsx'
import { threadTitle } from './naming.ts'

export function ThreadRow({ thread }: { thread: Thread }) {
  return (
    <li className="row">
      <MessagesSquare data-tone="neutral" />
      <Link href={threadPath(thread.id)} className="row-link clip grow">
        {threadTitle(thread)}
      </Link>
      <span className="row-note muted small clip wide-only">{thread.title ? thread.id : thread.source}</span>
      <Time at={thread.lastAt} />
    </li>
  )
}
