/** Stops waiting for work that others share, or that cannot be aborted. The work itself goes on. */
export async function unlessAborted<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  const aborted = Promise.withResolvers<never>()
  const abort = () => aborted.reject(signal.reason)
  if (signal.aborted) abort()
  signal.addEventListener('abort', abort)
  return Promise.race([aborted.promise, work]).finally(() => signal.removeEventListener('abort', abort))
}
