import { ChevronRight, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { formatTally } from '../language/format.ts'
import { common } from '../language/terms.ts'

interface PageProps {
  title: string
  /** The list that this page is one of. */
  parent?: { href: string; label: string }
  actions?: ReactNode
  narrow?: boolean
  children: ReactNode
}

export function Page({ title, parent, actions, narrow, children }: PageProps) {
  return (
    <>
      <title>{`${title} · Superagent`}</title>
      <div className="page-head">
        {parent && (
          <>
            <Link href={parent.href} className="muted strong quiet-link">
              {parent.label}
            </Link>
            <ChevronRight className="chevron" />
          </>
        )}
        <h1 className="clip grow">{title}</h1>
        {actions}
      </div>
      <div className={`page stack loose ${narrow ? 'narrow' : ''}`}>{children}</div>
    </>
  )
}

export function Section(props: {
  title: string
  count?: number
  actions?: ReactNode
  hint?: string
  children: ReactNode
}) {
  return (
    <section className="section stack">
      <header className="line">
        <div className="grow">
          <h2>
            {props.title} {props.count !== undefined && <span className="count">{formatTally(props.count)}</span>}
          </h2>
          {props.hint && <p className="muted">{props.hint}</p>}
        </div>
        {props.actions}
      </header>
      {props.children}
    </section>
  )
}

interface Tab {
  href: string
  label: string
  current: boolean
  count?: number
}

export function Tabs({ tabs }: { tabs: Tab[] }) {
  return (
    <nav className="tabs" aria-label={common.views}>
      {tabs.map(({ href, label, current, count }) => (
        <Link key={href} href={href} aria-current={current ? 'page' : undefined}>
          {label}
          {count ? <span className="count">{formatTally(count)}</span> : null}
        </Link>
      ))}
    </nav>
  )
}

export function Empty({ icon: Icon, title, hint }: { icon: LucideIcon; title: string; hint?: string }) {
  return (
    <div className="card empty">
      <Icon />
      <p className="strong">{title}</p>
      {hint && <p className="muted">{hint}</p>}
    </div>
  )
}

export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  )
}
