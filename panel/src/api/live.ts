import type { Query } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import type { Change } from '../../../src/api/types.ts'
import { queryClient, type ReadRoute } from './queries.ts'

const TICK_MS = 100
const RECONNECT_MS = 2000
/** However fast changes come, a view is read again no sooner than this after its last answer. */
const REST_MS = 700
const REST_OF: Partial<Record<ReadRoute, number>> = {
  'GET /api/tickets/{id}/transcript': 250,
  'GET /api/tickets/{id}/diff': 3000,
}

function bearsOn(change: Change, route: ReadRoute, id: string | undefined): boolean {
  const under = (...paths: string[]) => paths.some((path) => route.startsWith(`GET /api/${path}`))
  switch (change.type) {
    case 'all':
      return under('')
    case 'settings':
    case 'status':
      return under('status', 'sources', 'refused', 'policy', 'settings')
    case 'assignments':
      return under('status')
    case 'filtered':
      return under('sources/{source}/filtered')
    case 'subscriptions':
      return route === 'GET /api/threads/{id}'
    case 'transcript':
      return id === change.id && under('tickets/{id}/transcript', 'tickets/{id}/diff')
    case 'ticket':
      if (under('tickets/{id}')) return id === change.id
      return under('status', 'tickets', 'search') || route === 'GET /api/threads/{id}'
    case 'thread':
      if (under('threads/{id}')) return id === change.id
      return under('status', 'threads', 'decisions', 'triggers', 'refused', 'search')
  }
}

const outdated = new Set<Query>()
let timer: ReturnType<typeof setTimeout> | undefined

/** A read under way may have begun before the change, so it is let finish and then made again. */
function refresh(): void {
  for (const query of outdated) {
    const { fetchStatus, dataUpdatedAt, errorUpdatedAt } = query.state
    const rest = REST_OF[query.queryKey[0] as ReadRoute] ?? REST_MS
    const resting = query.isActive() && Date.now() - Math.max(dataUpdatedAt, errorUpdatedAt) < rest
    if (fetchStatus !== 'idle' || resting) continue
    outdated.delete(query)
    void queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true })
  }
  clearTimeout(timer)
  if (outdated.size > 0) timer = setTimeout(refresh, TICK_MS)
}

function noteChanges(changes: Change[]): void {
  for (const query of queryClient.getQueryCache().getAll()) {
    const [route, request] = query.queryKey as [ReadRoute, { id?: string }]
    if (changes.some((change) => bearsOn(change, route, request.id))) outdated.add(query)
  }
  refresh()
}

/** Keeps every view current, and says whether the service can be heard. */
export function useLiveChanges(): boolean {
  const [connected, setConnected] = useState(true)
  useEffect(() => {
    let events: EventSource | undefined
    let reconnect: ReturnType<typeof setTimeout> | undefined
    function close() {
      events?.close()
      clearTimeout(reconnect)
    }
    function connect() {
      close()
      // A browser has six connections to a host for all its tabs, so a hidden one gives its own up.
      if (document.hidden) return
      events = new EventSource('/api/events')
      events.onopen = () => setConnected(true)
      events.onmessage = ({ data }) => noteChanges(JSON.parse(data))
      // The browser would give up for good on an error answer, such as a proxy's during a restart.
      events.onerror = () => {
        close()
        setConnected(false)
        // The stream does not say why it failed. The status does, if it is the sign-in.
        noteChanges([{ type: 'status' }])
        reconnect = setTimeout(connect, RECONNECT_MS)
      }
    }
    connect()
    document.addEventListener('visibilitychange', connect)
    return () => {
      close()
      document.removeEventListener('visibilitychange', connect)
    }
  }, [])
  return connected
}
