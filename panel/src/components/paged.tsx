import { ChevronRight, ChevronsLeft } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { Link } from 'wouter'
import { useQueryValues, withQuery } from '../address.ts'
import { words } from '../language/words.ts'
import { Loaded } from './loaded.tsx'

const t = words({ newest: ['Newest', '最新'], older: ['Older', '更早'] })

interface Props<Item> {
  query: ComponentProps<typeof Loaded<{ items: Item[]; next: string | null }>>['query']
  empty: ReactNode
  className?: string
  children: (items: Item[]) => ReactNode
}

/** One page at a time, with its cursor in the address, so that a list costs the same however long it is. */
export function Paged<Item>({ query, empty, className = 'card rows', children }: Props<Item>) {
  const values = useQueryValues()
  const at = (cursor?: string) => withQuery(location.pathname, { ...values, cursor })
  return (
    <Loaded query={query}>
      {({ items, next }) => (
        <>
          {items.length > 0 ? <ul className={className}>{children(items)}</ul> : empty}
          {(values.cursor || next) && (
            <div className="buttons">
              {values.cursor && (
                <Link className="button" href={at()}>
                  <ChevronsLeft />
                  {t.newest}
                </Link>
              )}
              {next && (
                <Link className="button" href={at(next)}>
                  {t.older}
                  <ChevronRight />
                </Link>
              )}
            </div>
          )}
        </>
      )}
    </Loaded>
  )
}
