import { useSyncExternalStore } from 'react'

export type Language = 'en' | 'zh'
type Theme = 'light' | 'dark'

interface Preferences {
  language: Language
  theme: Theme
}

export const LOCALES: Record<Language, string> = { en: 'en', zh: 'zh-CN' }

const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
const listeners = new Set<() => void>()

/** The browser's own settings hold until a person chooses here. */
function read(): Preferences {
  const language = localStorage.getItem('language') ?? navigator.language
  const theme = localStorage.getItem('theme') ?? (systemIsDark.matches ? 'dark' : 'light')
  return { language: language.startsWith('zh') ? 'zh' : 'en', theme: theme === 'dark' ? 'dark' : 'light' }
}

export let preferences = read()

function apply(): void {
  preferences = read()
  document.documentElement.lang = LOCALES[preferences.language]
  document.documentElement.dataset.theme = preferences.theme
  for (const listener of listeners) listener()
}

apply()
systemIsDark.addEventListener('change', apply)

export function prefer<Name extends keyof Preferences>(name: Name, value: Preferences[Name]): void {
  localStorage.setItem(name, value)
  apply()
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

export const usePreferences = () => useSyncExternalStore(subscribe, () => preferences)
