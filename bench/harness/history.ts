import type { Report } from '../../src/domain/ticket.ts'
import { DAY_MS } from '../../src/domain/usage.ts'
import { repeatHistory } from './repeat-history.ts'
import { seed } from './seeder.ts'
import { botReport, chatter, request, textNumbered, ticketThread } from './traffic.ts'

/** Within the default retention, so that nothing is removed while it is measured. */
const DAYS = 150
export const TRIGGERS_PER_TICKET = 10
/** Of so many Tickets one waits and one asks a question. The others have ended. */
const OPEN_EVERY = 50
/** The rest are copies of these. */
const BY_THE_ENGINE = 1000

function reportOf(n: number): Report {
  const summary = textNumbered(n)
  if (n % OPEN_EVERY === 0) return { status: 'waiting', summary }
  if (n % OPEN_EVERY === 1) return { status: 'blocked', summary, question: 'Which of the two do you mean?' }
  return { status: 'ready', summary }
}

export function waitingThreads(tickets: number): string[] {
  return Array.from({ length: tickets / OPEN_EVERY }, (_, n) => ticketThread(n * OPEN_EVERY))
}

/** Five months of work up to now. With each Ticket come a request, two reports of a bot, and seven ignored messages. */
export function seedHistory(folder: string, tickets: number): Promise<void> {
  return seed(folder, async (seeder) => {
    const ticketMs = (DAYS * DAY_MS) / tickets
    const start = Date.now() - DAYS * DAY_MS
    for (let n = 0; n < BY_THE_ENGINE; n++) {
      seeder.now = start + n * ticketMs
      const thread = ticketThread(n)
      const others = Array.from({ length: TRIGGERS_PER_TICKET - 1 }, (_, place) => {
        const id = `event-${n}-${place}`
        if (place < 2) return botReport(id, thread, n + place)
        return { ...chatter(id, `past-${n}`, n + place), addressed: place === 2 }
      })
      await seeder.ticket(request(`request-${n}`, thread, n), reportOf(n), {
        async during({ ticketId }) {
          await seeder.receive(others)
          await seeder.engine.recordTicketUsage(ticketId, { input: 2000, cached: 20_000, output: 500 })
        },
      })
    }
    repeatHistory(seeder.database, tickets / BY_THE_ENGINE - 1, {
      tickets: BY_THE_ENGINE,
      ms: BY_THE_ENGINE * ticketMs,
    })
  })
}
