import { type Answer, objectionsTo } from '../domain/assessment.ts'
import type { Usage } from '../domain/usage.ts'
import { assess } from './assess.ts'
import type { Archive } from './lookups.ts'
import type { ModelAccess } from './model.ts'
import { watchShown } from './shown.ts'
import type { Snapshot } from './snapshot.ts'

interface Progress {
  done: number
  total: number
}

export interface RunOptions {
  signal?: AbortSignal
  onProgress?(progress: Progress): void
}

/** An Assessment that is checked as the engine checks one, and that nothing acts on. */
export function dryRun(
  access: ModelAccess,
  { snapshot, archive, usage, signal }: { snapshot: Snapshot; archive: Archive; usage: Usage; signal: AbortSignal },
): Promise<Answer[]> {
  const shown = watchShown(snapshot, archive)
  return assess(access, {
    snapshot,
    archive: shown.archive,
    submit(answers) {
      // A search does not say whether a Ticket owns the Thread, so the first sight of each counts.
      const seen = shown.tickets.toReversed()
      const tickets = new Map(
        seen.map(({ ticket, relation }) => [ticket.id, { ticket, ownsThread: relation === 'owns this Thread' }]),
      )
      return objectionsTo(answers, { ...snapshot, tickets })
    },
    usage,
    signal,
  })
}

/** Runs `limit` at a time. The first error aborts the others, and is thrown once they have ended. */
export async function inParallel<Item>(
  items: Item[],
  limit: number,
  options: RunOptions,
  run: (item: Item, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const failed = new AbortController()
  const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])])
  const waiting = items.values()
  let done = 0
  const work = async () => {
    for (const item of waiting) {
      signal.throwIfAborted()
      await run(item, signal)
      options.onProgress?.({ done: ++done, total: items.length })
    }
  }
  options.onProgress?.({ done, total: items.length })
  await Promise.all(items.slice(0, limit).map(() => work().catch((error: unknown) => failed.abort(error))))
  signal.throwIfAborted()
}
