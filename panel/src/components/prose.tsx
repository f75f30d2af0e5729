import { lazy, memo, Suspense, useState } from 'react'
import { words } from '../language/words.ts'
import { Button } from './button.tsx'
import './prose.css'

const Markdown = memo(lazy(() => import('./markdown.tsx')))

const t = words({ more: ['Show all', '显示全部'] })

/** Parsing is quadratic at worst and recursive, so text that is very long or deeply nested is shown as it was typed. */
const LONGEST_PARSED = 12_000
const DEEP_NESTING = /(?:>[ \t]*|[-+*][ \t]+|\d[.)][ \t]+){24}|[*_[]{24}/

/** Markdown that anyone may have written. */
export function Prose({ text, shownAtFirst = 1500 }: { text: string; shownAtFirst?: number }) {
  const [whole, setWhole] = useState(false)
  const shown = whole || text.length <= shownAtFirst ? text : `${text.slice(0, shownAtFirst)}…`
  const plain = <p className="plain">{shown}</p>
  const parsed = shown.length <= LONGEST_PARSED && !DEEP_NESTING.test(shown)
  return (
    <div className="prose">
      {parsed ? (
        <Suspense fallback={plain}>
          <Markdown text={shown} />
        </Suspense>
      ) : (
        plain
      )}
      {shown !== text && <Button onClick={() => setWhole(true)}>{t.more}</Button>}
    </div>
  )
}
