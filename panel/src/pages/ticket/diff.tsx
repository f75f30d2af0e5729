import { ChevronRight, FileDiff } from 'lucide-react'
import { useMemo, useState } from 'react'
import { useRead } from '../../api/queries.ts'
import { Loaded } from '../../components/loaded.tsx'
import { Notice } from '../../components/notice.tsx'
import { Empty } from '../../components/page.tsx'
import { words } from '../../language/words.ts'
import { type FileChange, readPatch } from './patch.ts'

const t = words({
  unchanged: ['No changes', '没有变更'],
  none: ['No diff yet', '还没有变更'],
  noneHint: [
    'The change appears here when the agent publishes it, or asks to.',
    '智能体发布或请求发布时，变更会显示在这里。',
  ],
  truncated: ['The diff is too long to show whole. This is its beginning.', '变更过长，这里只显示开头部分。'],
})

const SIGNS = { added: '+', removed: '−', kept: '', note: '' }
/** Files open by themselves until this many lines are on the page. */
const LINES_AT_FIRST = 1500

export function Diff({ id }: { id: string }) {
  const query = useRead('GET /api/tickets/{id}/diff', { id })
  const patch = query.data?.patch
  const files = useMemo(() => readPatch(patch ?? ''), [patch])
  return (
    <Loaded query={query}>
      {({ truncated }) => {
        if (patch === null) return <Empty icon={FileDiff} title={t.none} hint={t.noneHint} />
        if (files.length === 0) return <Empty icon={FileDiff} title={t.unchanged} />
        let lines = 0
        return (
          <div className="stack">
            {truncated && <Notice tone="amber">{t.truncated}</Notice>}
            {files.map((file) => (
              <File key={file.path} file={file} openAtFirst={(lines += file.lines.length) <= LINES_AT_FIRST} />
            ))}
          </div>
        )
      }}
    </Loaded>
  )
}

function File({ file, openAtFirst }: { file: FileChange; openAtFirst: boolean }) {
  const [open, setOpen] = useState(openAtFirst)
  return (
    <details className="card diff" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="line">
        <ChevronRight className="chevron" />
        <code className="grow">{file.path}</code>
        <code className="toned" data-tone="green">
          +{file.added}
        </code>
        <code className="toned" data-tone="red">
          −{file.removed}
        </code>
      </summary>
      {open &&
        file.lines.map(({ kind, text, before, after }, index) => (
          <div key={index} className={kind}>
            <span>{before}</span>
            <span>{after}</span>
            <span>{SIGNS[kind]}</span>
            <pre>{text}</pre>
          </div>
        ))}
    </details>
  )
}
