import type { Readable } from 'node:stream'
import { LONGEST_TIMER_MS } from '../../support/backoff.ts'
import type { Outcome, Running, RunOptions } from './job.ts'

const KEPT_CHARACTERS = 1_000_000

/** Follows a stream, and answers with its last characters whenever asked. */
export function tailOf(stream: Readable, length: number, onText?: (text: string) => void): () => string {
  let kept = ''
  stream.setEncoding('utf8').on('data', (text: string) => {
    kept += text
    if (kept.length > 2 * length) kept = kept.slice(-length)
    onText?.(text)
  })
  return () => kept.slice(-length)
}

export async function outcomeOf(running: Running, options: RunOptions): Promise<Outcome> {
  const stdout = tailOf(running.stdout, KEPT_CHARACTERS, options.onOutput)
  const stderr = tailOf(running.stderr, KEPT_CHARACTERS, options.onOutput)
  running.stdin.end(options.input)

  let timedOut = false
  const kill = () => void running.kill()
  const expire = () => {
    timedOut = true
    kill()
  }
  const timer =
    options.timeoutMs === undefined ? undefined : setTimeout(expire, Math.min(options.timeoutMs, LONGEST_TIMER_MS))
  options.signal?.addEventListener('abort', kill)
  if (options.signal?.aborted) kill()

  const code = await running.exited
  clearTimeout(timer)
  options.signal?.removeEventListener('abort', kill)
  return { code, stdout: stdout(), stderr: stderr(), timedOut }
}
