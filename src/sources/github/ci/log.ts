import { stripVTControlCharacters } from 'node:util'
import type { Api } from '../api/client.ts'

/** A job fails near the end of its log, and logs can be hundreds of megabytes. */
const KEPT_CHARACTERS = 1_000_000
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm
const FAILURE = /\b(?:error|fail(?:ed|ure)?|panic(?:ked)?|exception|traceback|not ok)\b|\wError\b|[✗✖×]/i
const LONGEST_LINE = 300
const LONGEST_EXCERPT = 6000
const LAST_LINES = 40

export async function fetchLog(api: Api, repository: string, job: number): Promise<string> {
  const { data } = await api.exchange({
    method: 'GET',
    url: `/repos/${repository}/actions/jobs/${job}/logs`,
    stream: true,
  })
  let log = ''
  for await (const chunk of (data as ReadableStream<Uint8Array<ArrayBuffer>>).pipeThrough(new TextDecoderStream())) {
    log += chunk
    if (log.length > 2 * KEPT_CHARACTERS) log = log.slice(-KEPT_CHARACTERS)
  }
  return stripVTControlCharacters(log.slice(-KEPT_CHARACTERS)).replace(TIMESTAMP, '').replaceAll('\r', '')
}

/** The lines that lead up to the job's last error, after the first earlier ones that speak of a failure. */
export function excerptOf(log: string): string {
  const all = log.trimEnd().split('\n')
  const end = all.findLastIndex((line) => line.startsWith('##[error]')) + 1 || all.length
  const lines = all.slice(0, end).map((line) => line.slice(0, LONGEST_LINE))
  const ending = lines
    .slice(-LAST_LINES)
    .join('\n')
    .slice(-LONGEST_EXCERPT / 2)
  const earlier = lines.slice(0, lines.length - ending.split('\n').length)

  let excerpt = ''
  let shown = 0
  for (const [index, line] of earlier.entries()) {
    if (excerpt.length > LONGEST_EXCERPT / 2) break
    if (index < shown || !FAILURE.test(line)) continue
    const from = Math.max(shown, index - 2)
    excerpt += `${from > shown ? '…\n' : ''}${earlier.slice(from, index + 8).join('\n')}\n`
    shown = index + 8
  }
  return `${excerpt}${shown < earlier.length ? '…\n' : ''}${ending}`
}
