import type { Trigger } from '../domain/trigger.ts'
import type { Archive } from './lookups.ts'
import type { SeenTicket } from './seen-tickets.ts'
import type { Snapshot } from './snapshot.ts'

interface Watched {
  /** Adds what it finds to the two lists. */
  archive: Archive
  triggers: Trigger[]
  tickets: SeenTicket[]
}

/** Keeps track of all that an Assessment is shown besides its batch, unasked or through a lookup. */
export function watchShown(snapshot: Snapshot, archive: Archive): Watched {
  const triggers = [...snapshot.conversation, ...snapshot.correlated, ...snapshot.chat].filter((said) => 'id' in said)
  const tickets = [...snapshot.tickets]
  const note = <Item>(shown: Item[], found: Item[]) => {
    shown.push(...found)
    return found
  }
  return {
    archive: {
      ...archive,
      triggersBefore: async (seq, limit) => note(triggers, await archive.triggersBefore(seq, limit)),
      search: async (words) => note(tickets, await archive.search(words)),
    },
    triggers,
    tickets,
  }
}
