import { CircleDot, LayoutDashboard, MessagesSquare, Radio, Scale, SlidersHorizontal } from 'lucide-react'

/** `key` follows `g` in the shortcut. */
export const PLACES = [
  { name: 'overview', href: '/', icon: LayoutDashboard, key: 'o' },
  { name: 'tickets', href: '/tickets', icon: CircleDot, key: 't' },
  { name: 'threads', href: '/threads', icon: MessagesSquare, key: 'h' },
  { name: 'decisions', href: '/decisions', icon: Scale, key: 'd' },
  { name: 'sources', href: '/sources', icon: Radio, key: 's' },
  { name: 'settings', href: '/settings', icon: SlidersHorizontal, key: 'p' },
] as const
