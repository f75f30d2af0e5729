import { useInfiniteQuery } from '@tanstack/react-query'
import type { Ticket } from '../../../../src/api/types.ts'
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
          <ol className="timeline">
            {pages
              .flatMap(({ items }) => items)
              .toReversed()
              .map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
          </ol>
        </>
      )}
    </Loaded>
  )
}
