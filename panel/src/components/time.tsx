import { useSyncExternalStore } from 'react'
import { formatAge, formatMoment } from '../language/format.ts'

const TICK_MS = 30_000
const listeners = new Set<() => void>()
setInterval(() => listeners.forEach((listener) => listener()), TICK_MS)

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

/** How long ago, kept current, with the exact time on hover. */
export function Time({ at }: { at: number }) {
  const age = useSyncExternalStore(subscribe, () => formatAge(at, Date.now()))
  return (
    <time className="muted small" dateTime={new Date(at).toISOString()} title={formatMoment(at)}>
      {age}
    </time>
  )
}
