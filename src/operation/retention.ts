import type { Context } from '../context.ts'
import { DAY_MS, HOUR_MS } from '../domain/usage.ts'
import { pause } from '../support/backoff.ts'

const FIRST_AFTER_MS = 60_000
const BETWEEN_BATCHES_MS = 10

export async function removeOld({ config, engine }: Context, now: number, signal?: AbortSignal): Promise<void> {
  const before = now - config().retentionDays * DAY_MS
  while (!signal?.aborted && (await engine.expire(before))) await pause(BETWEEN_BATCHES_MS, signal)
}

export async function keepRemovingOld(context: Context, signal: AbortSignal): Promise<void> {
  await pause(FIRST_AFTER_MS, signal)
  while (!signal.aborted) {
    // A clock that jumps ahead must not make everything old.
    const now = Math.min(Date.now(), Math.round(performance.timeOrigin + performance.now()))
    await removeOld(context, now, signal).catch((err) => context.log.error({ err }, 'Old records could not be removed'))
    await pause(HOUR_MS, signal)
  }
}
