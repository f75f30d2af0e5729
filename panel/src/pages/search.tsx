import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Search as SearchIcon, SearchX } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { navigate } from 'wouter/use-browser-location'
import { useQueryValues, withQuery } from '../address.ts'
import { call } from '../api/client.ts'
import { Loaded } from '../components/loaded.tsx'
import { Empty, Page, Section } from '../components/page.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { ThreadRow } from '../records/thread-row.tsx'
import { TicketRow } from '../records/ticket-row.tsx'
import { TriggerRow } from '../records/trigger-row.tsx'

const t = words({
  placeholder: ['Words, an id or a link', '关键词、id 或链接'],
  start: ['Find a piece of work', '查找一项工作'],
  startHint: [
    'Search Tickets by their words, or paste the link of an issue, a comment or a message to see what became of it.',
    '按关键词搜索工单，或粘贴 Issue、评论或消息的链接，查看它的去向。',
  ],
  none: ['Nothing found', '没有找到结果'],
  noneHint: [
    "Words are looked for in Tickets' titles and scopes. To find a message, paste its link.",
    '文字只在工单的标题和范围中查找。要找某条消息，请粘贴它的链接。',
  ],
  triggers: ['Triggers', '触发'],
})

const TYPING_PAUSE_MS = 180

export default function Search() {
  const q = useQueryValues().q?.trim() ?? ''
  const field = useRef<HTMLInputElement>(null)
  const typing = useRef<ReturnType<typeof setTimeout>>(undefined)
  useEffect(() => {
    if (field.current && field.current.value.trim() !== q) field.current.value = q
    return () => clearTimeout(typing.current)
  }, [q])
  function typed(text: string) {
    clearTimeout(typing.current)
    typing.current = setTimeout(() => navigate(withQuery('/search', { q: text }), { replace: true }), TYPING_PAUSE_MS)
  }
  return (
    <Page narrow title={common.search}>
      <search className="search-field">
        <SearchIcon />
        <input
          ref={field}
          type="search"
          className="input"
          autoFocus
          maxLength={2000}
          aria-label={common.search}
          placeholder={t.placeholder}
          onChange={(event) => typed(event.target.value)}
          onKeyDown={(event) =>
            event.key === 'ArrowDown' &&
            !event.nativeEvent.isComposing &&
            document.querySelector<HTMLElement>('.row-link')?.focus()
          }
        />
      </search>
      {q ? <Results q={q} /> : <Empty icon={SearchIcon} title={t.start} hint={t.startHint} />}
    </Page>
  )
}

function Results({ q }: { q: string }) {
  const results = useQuery({
    queryKey: ['GET /api/search', { query: { q } }],
    queryFn: () => call('GET /api/search', { query: { q } }),
    placeholderData: keepPreviousData,
  })
  return (
    <Loaded query={results}>
      {({ triggers, tickets, threads }) => {
        const groups = [
          { title: t.triggers, rows: triggers.map((each) => <TriggerRow key={each.id} trigger={each} />) },
          { title: common.tickets, rows: tickets.map((each) => <TicketRow key={each.id} ticket={each} />) },
          { title: common.threads, rows: threads.map((each) => <ThreadRow key={each.id} thread={each} />) },
        ].filter(({ rows }) => rows.length > 0)
        if (groups.length === 0) return <Empty icon={SearchX} title={t.none} hint={t.noneHint} />
        return groups.map(({ title, rows }) => (
          <Section key={title} title={title}>
            <ul className="card rows">{rows}</ul>
          </Section>
        ))
      }}
    </Loaded>
  )
}
