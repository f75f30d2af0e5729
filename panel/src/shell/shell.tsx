import { Pause, Unplug } from 'lucide-react'
import { lazy, Suspense, useEffect, useRef, useState } from 'react'
import { usePathname } from 'wouter/use-browser-location'
import { useQueryValues } from '../address.ts'
import { useLiveChanges } from '../api/live.ts'
import { useAction, useStatus } from '../api/queries.ts'
import { Button } from '../components/button.tsx'
import { Notice } from '../components/notice.tsx'
import { Toasts } from '../components/toasts.tsx'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { AskDialog } from './ask-dialog.tsx'
import { ErrorBoundary } from './error-boundary.tsx'
import { Routes } from './routes.tsx'
import { type DialogName, useShortcuts } from './shortcuts.ts'
import { Sidebar } from './sidebar.tsx'

const HelpDialog = lazy(() => import('./help-dialog.tsx'))

const t = words({
  skip: ['Skip to content', '跳到正文'],
  paused: [
    'Paused. Sources keep recording, and nothing is evaluated, started or sent.',
    '已暂停。来源仍在记录，但不会评估、启动或发送任何内容。',
  ],
  disconnected: [
    'The connection is lost, so this may be out of date. Reconnecting…',
    '连接已断开，内容可能已过时。正在重连…',
  ],
})

export function Shell() {
  const connected = useLiveChanges()
  const paused = useStatus().data?.paused
  const resume = useAction('POST /api/resume', {})
  const [dialog, setDialog] = useState<DialogName>()
  const close = () => setDialog(undefined)
  useShortcuts(setDialog)

  const main = useRef<HTMLElement>(null)
  const path = usePathname()
  const { cursor } = useQueryValues()
  useEffect(() => {
    main.current?.scrollTo(0, 0)
    // The link that led here may be gone, and the keyboard should go on from the new page.
    if (document.activeElement === document.body) main.current?.focus()
  }, [path, cursor])

  return (
    <div className="shell">
      <a className="button skip" href="#content">
        {t.skip}
      </a>
      <Sidebar open={setDialog} />
      <main id="content" className="content" ref={main} tabIndex={-1}>
        {!connected && (
          <Notice tone="red" icon={Unplug}>
            {t.disconnected}
          </Notice>
        )}
        {paused && (
          <Notice tone="amber" icon={Pause} action={<Button onClick={resume.run}>{common.resume}</Button>}>
            {t.paused}
          </Notice>
        )}
        <ErrorBoundary path={path}>
          <Suspense>
            <Routes />
          </Suspense>
          <Suspense>{dialog === 'help' && <HelpDialog onClose={close} />}</Suspense>
        </ErrorBoundary>
      </main>
      {dialog === 'ask' && <AskDialog onClose={close} />}
      <Toasts />
    </div>
  )
}
