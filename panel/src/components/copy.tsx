import { CopyIcon } from 'lucide-react'
import { words } from '../language/words.ts'
import { toast } from './toasts.tsx'

const t = words({
  copy: [(text: string) => `Copy ${text}`, (text: string) => `复制 ${text}`],
  copied: ['Copied', '已复制'],
})

export function Copy({ text }: { text: string }) {
  async function copy(button: HTMLElement) {
    // Browsers offer the clipboard only over HTTPS or on loopback. Elsewhere the text is left selected.
    if (!isSecureContext) return getSelection()?.selectAllChildren(button)
    await navigator.clipboard.writeText(text)
    toast(t.copied)
  }
  return (
    <button
      type="button"
      className="copy"
      aria-label={t.copy(text)}
      onClick={(event) => void copy(event.currentTarget)}
    >
      <code className="clip">{text}</code>
      <CopyIcon />
    </button>
  )
}
