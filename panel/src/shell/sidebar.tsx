import { CircleQuestionMark, Pause, Play, Search, SquarePen } from 'lucide-react'
import { Link, useLocation } from 'wouter'
import { useAction, useStatus } from '../api/queries.ts'
import { Badge } from '../components/badge.tsx'
import { Button, IconButton } from '../components/button.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import mark from '../mark.svg'
import { needCount, problemsOf } from '../records/status.ts'
import { PLACES } from './places.ts'
import { LanguageButton, ThemeButton } from './preference-buttons.tsx'
import type { DialogName } from './shortcuts.ts'

const t = words({ main: ['Main', '主导航'], help: ['Glossary and shortcuts', '术语表与快捷键'] })

export function Sidebar({ open }: { open: (dialog: DialogName) => void }) {
  const [path] = useLocation()
  const status = useStatus().data
  const toggle = useAction(status?.paused ? 'POST /api/resume' : 'POST /api/pause', {})
  const toggleLabel = status?.paused ? common.resume : common.pause
  const problems = status ? problemsOf(status).length + status.failedWrites.length : 0
  const count = status ? needCount(status) + status.missing.length + problems : 0
  return (
    <header className="sidebar">
      <Link href="/" className="brand line">
        <img src={mark} alt="" width={20} height={20} />
        Superagent
      </Link>
      <div className="sidebar-tools">
        <Button icon={SquarePen} aria-label={common.ask} aria-keyshortcuts="C" onClick={() => open('ask')}>
          <span className="wide-only">{common.ask}</span>
        </Button>
        <Link href="/search" className="button ghost" aria-label={common.search} aria-keyshortcuts="/">
          <Search />
          <span className="wide-only">{common.search}</span>
        </Link>
      </div>
      <nav aria-label={t.main}>
        {PLACES.map(({ name, href, icon: Icon }) => (
          <Link key={name} href={href} aria-current={`/${path.split('/')[1]}` === href ? 'page' : undefined}>
            <Icon />
            {common[name]}
            {name === 'overview' && count > 0 && (
              <Badge tone={problems > 0 ? 'red' : 'amber'}>{count > 99 ? '99+' : count}</Badge>
            )}
          </Link>
        ))}
      </nav>
      <div className="sidebar-foot line">
        <Button look="ghost" icon={status?.paused ? Play : Pause} aria-label={toggleLabel} onClick={toggle.run}>
          <span className="wide-only">{toggleLabel}</span>
        </Button>
        <LanguageButton />
        <ThemeButton />
        <IconButton icon={CircleQuestionMark} label={t.help} onClick={() => open('help')} />
      </div>
    </header>
  )
}
