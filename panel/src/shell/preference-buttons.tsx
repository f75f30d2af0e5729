import { Languages, Moon, Sun } from 'lucide-react'
import { IconButton } from '../components/button.tsx'
import { words } from '../language/words.ts'
import { prefer, preferences } from '../preferences.ts'

const t = words({
  // In the language that it leads to, for someone who cannot read this one.
  other: ['切换到中文', 'Switch to English'],
  light: ['Light theme', '浅色主题'],
  dark: ['Dark theme', '深色主题'],
})

export function LanguageButton() {
  const other = preferences.language === 'en' ? 'zh' : 'en'
  return <IconButton icon={Languages} label={t.other} lang={other} onClick={() => prefer('language', other)} />
}

export function ThemeButton() {
  const other = preferences.theme === 'light' ? 'dark' : 'light'
  return <IconButton icon={other === 'dark' ? Moon : Sun} label={t[other]} onClick={() => prefer('theme', other)} />
}
