import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import type { Context } from '../../context.ts'
import type { TicketId } from '../../domain/ids.ts'
import { Refusal } from '../../domain/problem.ts'
import type { TranscriptEntry } from '../../domain/transcript.ts'
import { folderOf } from '../directory/folder.ts'
import { type Segment, segmentsIn } from './segments.ts'
import { TranscriptWriter } from './writer.ts'

export interface TranscriptPage {
  items: TranscriptEntry[]
  /** The cursor to ask with next, also when there is nothing more yet. */
  next: string
}

interface Placed {
  entry: TranscriptEntry
  end: number
}

async function entriesIn({ file, start }: Segment, from = 0): Promise<Placed[]> {
  const skipped = Math.max(0, from - start)
  // The writer may have dropped the segment since it was listed.
  const bytes = await buffer(createReadStream(file, { start: skipped })).catch(() => Buffer.alloc(0))
  let end = start + skipped
  const whole = bytes.toString().split('\n').slice(0, -1)
  return whole.flatMap((line) => {
    end += Buffer.byteLength(line) + 1
    try {
      return line ? [{ entry: JSON.parse(line), end }] : []
    } catch {
      return []
    }
  })
}

export class Transcripts {
  readonly #context: Context
  readonly #listeners = new Set<(id: TicketId) => void>()

  constructor(context: Context) {
    this.#context = context
  }

  writerFor(id: TicketId): TranscriptWriter {
    return new TranscriptWriter(this.#folder(id), this.#context, () => {
      for (const listener of this.#listeners) listener(id)
    })
  }

  onWritten(listener: (id: TicketId) => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** With no cursor, the latest page. The cursor `0` is the beginning. */
  async read(id: TicketId, after: string | undefined, limit: number): Promise<TranscriptPage> {
    if (after !== undefined && !/^\d{1,15}$/.test(after))
      throw new Refusal('invalid', 'That is not a cursor of a transcript')
    const segments = segmentsIn(this.#folder(id))
    const from = Number(after ?? 0)
    const unread = segments.filter((_, i) => (segments[i + 1]?.start ?? Infinity) > from)
    let found: Placed[] = []
    for (const segment of after === undefined ? unread.toReversed() : unread) {
      if (found.length >= limit) break
      const entries = await entriesIn(segment, from)
      found = after === undefined ? [...entries, ...found].slice(-limit) : [...found, ...entries].slice(0, limit)
    }
    return { items: found.map(({ entry }) => entry), next: String(found.at(-1)?.end ?? from) }
  }

  #folder(id: TicketId): string {
    return folderOf(this.#context.config().stateDir, id).transcript
  }
}
