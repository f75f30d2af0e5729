import type { Connection, InboxEvent } from './load.ts'
import { clock } from './measure.ts'
import type { Child } from './processes.ts'

/** For the process in which the effect runs. */
export function printEffectStart(thread: string): void {
  console.log(`effect on ${thread} at ${clock()}`)
}

/** The time from sending an event to the start of its effect. */
export async function timeToEffect(server: Child & { api: Connection }, event: InboxEvent): Promise<number> {
  const printed = server.printed(new RegExp(`^effect on ${event.thread} at (.+)`))
  const sentAt = clock()
  const [startedAt] = await Promise.all([printed, server.api.submit(event)])
  return Number(startedAt) - sentAt
}
