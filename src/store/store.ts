import type { Kysely } from 'kysely'
import type { ThreadId, TicketId } from '../domain/ids.ts'
import { Fault } from '../domain/problem.ts'
import type { Tables } from './tables.ts'

export type Db = Kysely<Tables>

/** The database's server cannot be used, whatever it is asked. */
export class DatabaseOutage extends Fault {}

/** A hint that something is worth reading again. It carries no state, so repeating or merging hints is harmless. */
export type Change =
  | { type: 'ticket'; id: TicketId }
  | { type: 'transcript'; id: TicketId }
  | { type: 'thread'; id: ThreadId }
  | { type: 'assignments' | 'filtered' | 'subscriptions' | 'status' }

export interface Transaction {
  db: Db
  /** Announced once the transaction has committed. */
  changed(change: Change): void
  afterCommit(action: () => void): void
}

export interface Store {
  dialect: 'sqlite' | 'postgres'
  /** Sees committed state only. */
  db: Db
  /**
   * Runs as if alone, and answers once it is durable. The body may be run again after a conflict, and others
   * wait for it, so it does no outside I/O.
   */
  transact<Result>(body: (transaction: Transaction) => Promise<Result>): Promise<Result>
  /** Returns the way to stop listening. */
  onChange(listener: (change: Change) => void): () => void
  close(): Promise<void>
}
