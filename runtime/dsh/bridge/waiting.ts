/** Waits for `work`, for at most `ms` and only until a signal aborts. Answers whether it finished. */
export async function finishes(work: Promise<unknown>, ms: number, signals: AbortSignal[]): Promise<boolean> {
  const { promise: gaveUp, resolve } = Promise.withResolvers<boolean>()
  const giveUp = () => resolve(false)
  const timer = setTimeout(giveUp, ms)
  for (const signal of signals) signal.addEventListener('abort', giveUp)
  if (signals.some((signal) => signal.aborted)) giveUp()
  try {
    return await Promise.race([work.then(() => true), gaveUp])
  } finally {
    clearTimeout(timer)
    for (const signal of signals) signal.removeEventListener('abort', giveUp)
  }
}
