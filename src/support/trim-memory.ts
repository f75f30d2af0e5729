import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { pause } from './backoff.ts'

const LOOK_EVERY_MS = 5000
/** The share of the time for which the event loop was at work. */
const IDLE_BELOW = 0.1
const GROWTH_WORTH_A_PAUSE = 1.05

/**
 * Gives back what a burst of work made the heap take, once the process is idle. V8 does so only when next to nothing is
 * allocated, which is never the case while a Source polls.
 */
export async function keepMemoryTrim(signal: AbortSignal): Promise<void> {
  let trimmedTo = 0
  while (!signal.aborted) {
    const before = performance.eventLoopUtilization()
    await pause(LOOK_EVERY_MS, signal)
    const idle = performance.eventLoopUtilization(before).utilization < IDLE_BELOW
    if (signal.aborted || !idle || process.memoryUsage.rss() < trimmedTo * GROWTH_WORTH_A_PAUSE) continue
    collectAll()
    // The pages go back on another thread.
    await pause(LOOK_EVERY_MS, signal)
    trimmedTo = process.memoryUsage.rss()
  }
}

/** A flag that stayed changed would void the compiled code of the modules that are loaded later. */
function collectAll(): void {
  setFlagsFromString('--expose-gc')
  const collect: (options: object) => void = runInNewContext('gc')
  setFlagsFromString('--no-expose-gc')
  collect({ type: 'major', execution: 'sync', flavor: 'last-resort' })
}
