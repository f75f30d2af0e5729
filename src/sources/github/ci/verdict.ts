import { fenced, quoted } from '../markdown/tree.ts'
import { visibleText } from '../markdown/visible.ts'
import { excerptOf } from './log.ts'
import type { Result } from './results.ts'

/** `waitMs` is how long until the same results would settle by time alone. */
export type Verdict = { settled: true; passed: boolean; at: number } | { settled: false; waitMs?: number }

/** A check that never ends must not keep a failure from being told. */
const LONGEST_WAIT_MS = 10 * 60_000
const MOST_EXCERPTS = 3
const MOST_LISTED = 20

/** A quick check can pass before the slow ones have begun, so a pass must stand for `quietMs`. */
export function verdictOf(results: Result[], now: number, quietMs: number): Verdict {
  const failures = results.filter(({ state }) => state === 'failed')
  const pending = results.some(({ state }) => state === 'pending')
  if (results.length === 0 || (pending && failures.length === 0)) return { settled: false }

  const passed = failures.length === 0
  const at = Math.max(...(passed ? results : failures).map((result) => result.at))
  const patience = passed ? quietMs : pending ? LONGEST_WAIT_MS : 0
  return patience > 0 && at + patience > now
    ? { settled: false, waitMs: at + patience - now }
    : { settled: true, passed, at }
}

export function lineOf({ name, outcome, url }: Result): string {
  return `- ${quoted(name)}: ${outcome}${url && !/\s/.test(url) ? ` (${url})` : ''}`
}

/** The settled result in words, with the part of each failing log that matters. A `lastTry` does without a log. */
export async function reportOf(results: Result[], head: string, lastTry: boolean): Promise<string> {
  const commit = head.slice(0, 12)
  const failures = results
    .filter(({ state }) => state === 'failed')
    .sort((a, b) => Number(a.outcome === 'cancelled') - Number(b.outcome === 'cancelled'))
  if (failures.length === 0) return `CI passed on commit ${commit}.`

  const excerpts: string[] = []
  for (const { name, details } of failures.slice(0, MOST_EXCERPTS)) {
    const excerpt = excerptOf(await (lastTry ? details().catch(() => 'The log could not be fetched.') : details()))
    if (excerpt) excerpts.push(`From the output of ${quoted(name)}:\n\n${fenced(excerpt)}`)
  }
  const heading = `CI failed on commit ${commit}: ${failures.length} of ${results.length} checks did not pass.`
  return [heading, visibleText(failures.slice(0, MOST_LISTED).map(lineOf).join('\n')), ...excerpts].join('\n\n')
}
