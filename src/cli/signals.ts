import { EXIT } from './exit.ts'

/** One Ctrl-C arrives twice when npm, or the launcher, passes on what the terminal has already sent. */
const SAME_PRESS_MS = 1000

let signal: AbortSignal | undefined

/** From the first call, aborts on SIGINT, SIGTERM or SIGHUP, so that the command can wind down. A later one ends it at once. */
export function stopSignal(): AbortSignal {
  return (signal ??= listen())
}

function listen(): AbortSignal {
  const stopping = new AbortController()
  let firstAt: number | undefined
  const onSignal = () => {
    firstAt ??= performance.now()
    if (performance.now() - firstAt > SAME_PRESS_MS) process.exit(EXIT.interrupted)
    stopping.abort()
  }
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, onSignal)
  return stopping.signal
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }))
}
