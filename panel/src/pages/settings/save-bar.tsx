import type { ReactNode } from 'react'
import { Button } from '../../components/button.tsx'
import { CodeText } from '../../components/code-text.tsx'
import { Notice } from '../../components/notice.tsx'
import { common } from '../../language/terms.ts'
import { words } from '../../language/words.ts'
import { Changes } from './changes.tsx'
import type { Draft } from './draft.ts'

const t = words({
  unsaved: ['Unsaved changes', '有未保存的修改'],
  discard: ['Discard', '放弃修改'],
  stale: [
    'Not saved: the file changed after you began. Your draft is still here.',
    '未保存：你开始编辑后，配置文件已被修改。你的草稿仍在。',
  ],
  theirs: ['Saving yours would undo these changes:', '若保存你的草稿，以下修改将被覆盖：'],
  overwrite: ['Save mine anyway', '仍然保存我的草稿'],
})

export function SaveBar<Value>({ draft, children }: { draft: Draft<Value>; children?: ReactNode }) {
  if (!draft.edited) return null
  const conflict = draft.stale && draft.theirs.length > 0
  return (
    <div className="save-bar card stack">
      {draft.error && (
        <Notice tone="red">
          {draft.stale ? <b>{t.stale}</b> : <CodeText text={draft.error.message} />}
          {conflict && (
            <>
              <p>{t.theirs}</p>
              <Changes changes={draft.theirs} />
            </>
          )}
        </Notice>
      )}
      <div className="buttons">
        <span className="grow strong wide-only">{t.unsaved}</span>
        <Button look="ghost" onClick={draft.discard}>
          {t.discard}
        </Button>
        {children}
        <Button
          look={conflict ? 'danger' : 'primary'}
          disabled={draft.pending}
          onClick={conflict ? draft.overwrite : draft.save}
        >
          {conflict ? t.overwrite : common.save}
        </Button>
      </div>
    </div>
  )
}
