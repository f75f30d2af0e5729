import type { Actor } from '../../domain/trigger.ts'

const LONGEST_NAME = 60

export function senderOf(actor: Actor): string | undefined {
  return actor.type === 'none' ? undefined : `${actor.name.slice(0, LONGEST_NAME)} (${actor.type})`
}

export function timeOf(at: number): string | undefined {
  return at > 0 ? `${new Date(at).toISOString().slice(0, 16)}Z` : undefined
}
