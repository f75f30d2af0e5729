const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= each) ?? ['ms', 1]
  return `${Math.max(0, Math.floor(ms / size))}${unit}`
}

export function ago(time: number): string {
  const ms = Date.now() - time
  return ms < 1000 ? 'just now' : `${duration(ms)} ago`
}

/** In local time. Sweden writes it the way that sorts: 2027-01-31 14:05:09. */
export function dateTime(time: number): string {
  return new Date(time).toLocaleString('sv')
}

export function compact(count: number): string {
  return COMPACT.format(count)
}

export function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MB`
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
