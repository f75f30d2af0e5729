import type { Context } from '../context.ts'
import type { TicketId } from '../domain/ids.ts'
import type { TranscriptEntry } from '../domain/transcript.ts'
import type { Sources } from '../sources/host/sources.ts'

export class Executor {
  readonly #context: Context

  constructor(context: Context, _sources: Sources) {
    this.#context = context
  }

  async start(): Promise<void> {}

  async stop(): Promise<void> {}

  load(): { working: number; slots: number; spareReady: boolean } {
    return { working: 0, slots: this.#context.config().executor.maxWorkers, spareReady: false }
  }

  async transcript(
    _id: TicketId,
    _after?: string,
    _limit?: number,
  ): Promise<{ items: TranscriptEntry[]; next: string }> {
    return { items: [], next: '0' }
  }

  onTranscript(_listener: (id: TicketId) => void): () => void {
    return () => {}
  }

  async diff(_id: TicketId): Promise<{ patch: string; truncated: boolean } | undefined> {
    return undefined
  }
}
