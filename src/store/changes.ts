import type { Change, Db, Transaction } from './store.ts'

export class ChangeListeners {
  readonly #listeners = new Set<(change: Change) => void>()

  readonly add = (listener: (change: Change) => void): (() => void) => {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  announce(changes: Iterable<Change>): void {
    for (const change of changes) for (const listener of this.#listeners) listener(change)
  }
}

/** Keeps what a transaction wants done afterwards, to be dropped with it on a rollback. */
export class OpenTransaction implements Transaction {
  readonly db: Db
  readonly changes = new Map<string, Change>()
  readonly #actions: (() => void)[] = []

  constructor(db: Db) {
    this.db = db
  }

  changed(change: Change): void {
    this.changes.set('id' in change ? `${change.type} ${change.id}` : change.type, change)
  }

  afterCommit(action: () => void): void {
    this.#actions.push(action)
  }

  committed(listeners: ChangeListeners): void {
    for (const action of this.#actions) action()
    listeners.announce(this.changes.values())
  }
}
