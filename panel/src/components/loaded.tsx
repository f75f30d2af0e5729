import type { UseQueryResult } from '@tanstack/react-query'
import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { hasStatus } from '../api/client.ts'
import { words } from '../language/words.ts'
import { Button } from './button.tsx'
import { Notice } from './notice.tsx'
import { Empty } from './page.tsx'

const t = words({
  again: ['Try again', '重试'],
  notFound: ['Nothing here', '没有找到'],
  notFoundHint: ['Check the address, or search for what you are after.', '请检查地址，或者试试搜索。'],
})

export const Loading = () => <div className="loading" aria-busy="true" />
export const NotFound = () => <Empty icon={SearchX} title={t.notFound} hint={t.notFoundHint} />

interface Props<Data> {
  query: Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch: () => Promise<unknown> }
  children: (data: Data) => ReactNode
}

/** What was read last stays up when reading it again fails. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  if (query.data !== undefined) return children(query.data)
  if (!query.error) return <Loading />
  if (hasStatus(query.error, 404)) return <NotFound />
  return (
    <Notice tone="red" action={<Button onClick={() => void query.refetch()}>{t.again}</Button>}>
      {query.error.message}
    </Notice>
  )
}
