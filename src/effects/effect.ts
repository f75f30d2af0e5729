import type { Transaction } from '../store/store.ts'

export const EFFECT_KINDS = ['evaluate', 'write', 'wake'] as const
export type EffectKind = (typeof EFFECT_KINDS)[number]

/**
 * Work to do after a commit. An effect only names what to look at (a Thread's queue, a Thread's outbox, a Ticket):
 * its handler reads what is to be done from the store, so running it twice or merging two is harmless.
 */
export interface Effect {
  kind: EffectKind
  key: string
  /** Absent: at once. */
  runAt?: number
  /** Goes ahead of the others of its kind. */
  urgent?: boolean
}

export interface EffectHandler {
  /** Keys at once. It is asked again and again, as the configuration may change. */
  parallel(): number
  /** Never runs twice at once for a key. After a throw it is run again, with backoff. */
  run(key: string, signal: AbortSignal): Promise<void>
}

export type EffectHandlers = Record<EffectKind, EffectHandler>

export interface EffectQueue {
  /** Durable with the transaction, and woken by its commit. */
  enqueue(transaction: Transaction, effect: Effect): Promise<void>
  start(handlers: EffectHandlers): Promise<void>
  /** Aborts the running handlers and waits for them. What they left undone runs after the next start. */
  stop(): Promise<void>
}
