import { lazy } from 'react'
import { useSegments } from '../address.ts'
import { NotFound } from '../components/loaded.tsx'
import { Page } from '../components/page.tsx'
import { Overview } from '../pages/overview/overview.tsx'

const Tickets = lazy(() => import('../pages/tickets.tsx'))
const Ticket = lazy(() => import('../pages/ticket/ticket.tsx'))
const Threads = lazy(() => import('../pages/threads.tsx'))
const Thread = lazy(() => import('../pages/thread.tsx'))
const Trigger = lazy(() => import('../pages/trigger.tsx'))
const Decisions = lazy(() => import('../pages/decisions.tsx'))
const Decision = lazy(() => import('../pages/decision.tsx'))
const Sources = lazy(() => import('../pages/sources.tsx'))
const Source = lazy(() => import('../pages/source.tsx'))
const Search = lazy(() => import('../pages/search.tsx'))
const Settings = lazy(() => import('../pages/settings/settings.tsx'))

export function Routes() {
  const [list, id, part] = useSegments()
  if (!list) return <Overview />
  if (list === 'tickets') return id ? <Ticket key={id} id={id} tab={part} /> : <Tickets />
  if (list === 'threads') return id ? <Thread key={id} id={id} /> : <Threads />
  if (list === 'triggers' && id) return <Trigger id={id} />
  if (list === 'decisions') return id ? <Decision id={id} /> : <Decisions />
  if (list === 'sources') return id ? <Source name={id} /> : <Sources />
  if (list === 'search') return <Search />
  if (list === 'settings') return <Settings tab={id} version={part} />
  return (
    <Page title="404">
      <NotFound />
    </Page>
  )
}
