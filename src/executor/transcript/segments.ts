import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'

/** A file of a transcript, named for the place of its first byte in the whole. A cursor is such a place. */
export interface Segment {
  start: number
  file: string
}

export const segmentAt = (folder: string, start: number): Segment => ({ start, file: join(folder, `${start}.jsonl`) })

/** Oldest first. */
export function segmentsIn(folder: string): Segment[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+\.jsonl$/.test(name)) : []
  return names.map((name) => segmentAt(folder, Number.parseInt(name))).sort((a, b) => a.start - b.start)
}
