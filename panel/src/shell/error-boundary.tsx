import { Component, type ReactNode } from 'react'
import { Button } from '../components/button.tsx'
import { Notice } from '../components/notice.tsx'
import { words } from '../language/words.ts'

const t = words({
  broken: ['This page could not be shown. The service may have been updated.', '无法显示此页面，服务可能已经更新。'],
  reload: ['Reload', '重新加载'],
})

interface Props {
  path: string
  children: ReactNode
}

/** A page that fails leaves the navigation working, and is tried again at the next address. */
export class ErrorBoundary extends Component<Props> {
  override state = { failed: false, path: this.props.path }

  static getDerivedStateFromError = () => ({ failed: true })
  static getDerivedStateFromProps = ({ path }: Props, state: { path: string }) =>
    path === state.path ? null : { failed: false, path }

  override render() {
    if (!this.state.failed) return this.props.children
    return (
      <Notice tone="red" action={<Button onClick={() => location.reload()}>{t.reload}</Button>}>
        {t.broken}
      </Notice>
    )
  }
}
