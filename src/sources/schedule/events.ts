import type { SourceEvent, SourceHost } from '../contract.ts'
import type { Options } from './options.ts'

/** Both the event's id and its Thread's key: `2027-01-04T09:00:00Z`. */
export function firingId(at: number): string {
  return new Date(at).toISOString().replace('.000', '')
}

export async function eventOf(options: Options, host: SourceHost, at: number): Promise<SourceEvent> {
  const id = firingId(at)
  return {
    id,
    threads: [{ key: id, title: `${host.name} at ${id}` }],
    channel: options.channel ? host.channel(options.channel) : { address: {} },
    kind: 'message',
    at,
    actor: { type: 'none' },
    addressed: true,
    text: options.instruction,
    reception: { scope: 'firings' },
    repositories: options.repository ? await host.repositories(options.repository) : [],
    signal: { type: 'instruction' },
  }
}
