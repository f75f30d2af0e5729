import { useInfiniteQuery } from '@tanstack/react-query'
import type { Ticket, TimelineEntry } from '../../../../src/api/types.ts'
import { call } from '../../api/client.ts'
import { Button } from '../../components/button.tsx'
import { Loaded } from '../../components/loaded.tsx'
import { common } from '../../language/terms.ts'
import { Entry } from './timeline-entry.tsx'

/** Told oldest first and read newest first, so that a long story opens at its present. */
export function Timeline({ ticket: { id } }: { ticket: Ticket }) {
  const timeline = useInfiniteQuery({
    queryKey: ['GET /api/tickets/{id}/timeline', { id }],
    queryFn: ({ pageParam: cursor }) =>
      call('GET /api/tickets/{id}/timeline', { id, query: { order: 'newest', limit: 100, cursor } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
  })
  return (
    <Loaded query={timeline}>
      {({ pages }) => (
        <>
          {timeline.hasNextPage && <Button onClick={() => void timeline.fetchNextPage()}>{common.earlier}</Button>}
          <Entries entries={pages.flatMap(({ items }) => items).toReversed()} />
        </>
      )}
    </Loaded>
  )
}

function Entries({ entries }: { entries: TimelineEntry[] }) {
  const messages = entries.flatMap((entry) =>
    entry.type === 'write' && entry.write.content.type === 'message' ? entry.write.content.text : [],
  )
  const unsaid = (text: string) => (messages.some((message) => message.includes(text)) ? '' : text)
  return (
    <ol className="timeline">
      {entries.map((entry) => (
        <Entry key={entry.id} entry={entry} unsaid={unsaid} />
      ))}
    </ol>
  )
}
