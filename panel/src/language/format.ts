import { type Language, LOCALES, preferences } from '../preferences.ts'

/** A formatter is slow to make and a list uses hundreds, so each is made once per language. */
function perLanguage<Formatter>(make: (locale: string) => Formatter): () => Formatter {
  const made: Partial<Record<Language, Formatter>> = {}
  return () => (made[preferences.language] ??= make(LOCALES[preferences.language]))
}

const dates = (options: Intl.DateTimeFormatOptions) => perLanguage((locale) => new Intl.DateTimeFormat(locale, options))

const exact = dates({ dateStyle: 'medium', timeStyle: 'medium' })
const day = dates({ month: 'short', day: 'numeric' })
const utcDay = dates({ month: 'short', day: 'numeric', timeZone: 'UTC' })
const clock = dates({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
const relative = perLanguage((locale) => new Intl.RelativeTimeFormat(locale, { style: 'narrow' }))
const compact = perLanguage((locale) => new Intl.NumberFormat(locale, { notation: 'compact' }))

export const formatMoment = (time: number) => exact().format(time)
export const formatClock = (time: number) => clock().format(time)
export const formatUtcDay = (time: number) => utcDay().format(time)
export const formatCount = (count: number) => compact().format(count)
/** The service stops counting a list at a thousand. */
export const formatTally = (count: number) => (count < 1000 ? String(count) : '999+')
export const formatCost = (cost: number) => cost.toFixed(cost < 1 ? 3 : 2)

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR

export function formatAge(time: number, now: number): string {
  const age = now - time
  const size = Math.abs(age)
  if (size < MINUTE) return preferences.language === 'zh' ? '刚刚' : 'just now'
  if (size < HOUR) return relative().format(-Math.trunc(age / MINUTE), 'minute')
  if (size < DAY) return relative().format(-Math.trunc(age / HOUR), 'hour')
  return size < 14 * DAY ? relative().format(-Math.trunc(age / DAY), 'day') : day().format(time)
}

export function formatDuration(ms: number): string {
  const [unit, size] = ms < MINUTE ? ['second', 1000] : ms < HOUR ? ['minute', MINUTE] : ['hour', HOUR]
  const options = { style: 'unit', unit, unitDisplay: 'narrow', maximumFractionDigits: ms / size < 10 ? 1 : 0 } as const
  return (ms / size).toLocaleString(LOCALES[preferences.language], options)
}
