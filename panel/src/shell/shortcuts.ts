import { useEffect, useEffectEvent } from 'react'
import { navigate } from 'wouter/use-browser-location'
import { PLACES } from './places.ts'

export type DialogName = 'ask' | 'help'

function moveThroughRows(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('.row-link')]
  const current = links.findIndex((link) => link.closest('.row')?.contains(document.activeElement))
  links[Math.max(0, current + step)]?.focus()
}

function search(): void {
  const field = document.querySelector<HTMLInputElement>('input[type=search]')
  if (field) field.select()
  else navigate('/search')
}

export function useShortcuts(open: (dialog: DialogName) => void): void {
  const actionOf = useEffectEvent((key: string, previous: string) => {
    const place = previous === 'g' && PLACES.find((each) => each.key === key)
    if (place) return () => navigate(place.href)
    const actions: Record<string, () => void> = {
      '/': search,
      c: () => open('ask'),
      '?': () => open('help'),
      j: () => moveThroughRows(1),
      k: () => moveThroughRows(-1),
    }
    return actions[key]
  })
  useEffect(() => {
    let previous = ''
    function listen(event: KeyboardEvent) {
      const busy = (event.target as Element).closest('input, textarea, select, dialog')
      if (busy || event.metaKey || event.ctrlKey || event.altKey) return
      const action = actionOf(event.key, previous)
      previous = event.key
      if (!action) return
      event.preventDefault()
      action()
    }
    document.addEventListener('keydown', listen)
    return () => document.removeEventListener('keydown', listen)
  }, [])
}
