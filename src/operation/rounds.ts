import type { Context } from '../context.ts'
import { pause } from '../support/backoff.ts'

const SHORTEST_GAP_MS = 500
const LONGEST_GAP_MS = 10_000

/** Runs a round soon after a Ticket, a Thread, the status or the configuration changes, and now and then as time passes. */
export async function inRounds({ store, configFile, log }: Context, signal: AbortSignal, round: () => Promise<void>) {
  let changed = false
  const wake = () => void (changed = true)
  using listening = new DisposableStack()
  listening.defer(store.onChange(wake))
  listening.defer(configFile.onChange(wake))
  let lastAt = -Infinity
  while (!signal.aborted) {
    if (changed || performance.now() - lastAt >= LONGEST_GAP_MS) {
      changed = false
      lastAt = performance.now()
      await round().catch((err) => signal.aborted || log.error({ err }, 'A round of notices failed'))
    }
    await pause(SHORTEST_GAP_MS, signal)
  }
}
