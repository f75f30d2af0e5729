import { MessagesSquare } from 'lucide-react'
import { useQueryValues } from '../address.ts'
import { useRead } from '../api/queries.ts'
import { Empty, Page } from '../components/page.tsx'
import { Paged } from '../components/paged.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { ThreadRow } from '../records/thread-row.tsx'

const t = words({
  none: ['No Threads yet', '还没有线程'],
  hint: [
    'Every issue, pull request and chat topic that a Source hears appears here, with what became of each message.',
    '来源听到的每个 Issue、拉取请求和话题都会列在这里，并附上每条消息的去向。',
  ],
})

export default function Threads() {
  const threads = useRead('GET /api/threads', { query: { cursor: useQueryValues().cursor } })
  return (
    <Page title={common.threads}>
      <div className="stack">
        <Paged query={threads} empty={<Empty icon={MessagesSquare} title={t.none} hint={t.hint} />}>
          {(items) => items.map((thread) => <ThreadRow key={thread.id} thread={thread} />)}
        </Paged>
      </div>
    </Page>
  )
}
