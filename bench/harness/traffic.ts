import type { InboxEvent } from './load.ts'

export const PERSON = 'alice'
const WORDS =
  'parser cache login timeout release index schema retry upload search render locale export token queue'.split(' ')
const WORDS_IN_A_TEXT = 24

/** About 200 characters: mostly common words, and two that few other texts have. */
export function textNumbered(n: number): string {
  const common = Array.from(
    { length: WORDS_IN_A_TEXT },
    (_, place) => WORDS[((n + place) * (n % 7) + place) % WORDS.length],
  )
  return `Please look at widget${n} in module${n % 997}: ${common.join(' ')}.`
}

export const ticketThread = (n: number) => `issue-${n}`

/** A listed person asks for work. */
export function request(id: string, thread: string, n: number): InboxEvent {
  return { id, thread, actor: { id: PERSON }, text: textNumbered(n), addressed: true }
}

/** An unlisted person talks to others. On a Thread with no Ticket it is ignored. */
export function chatter(id: string, thread: string, n: number): InboxEvent {
  return { id, thread, actor: { id: `visitor-${n % 500}` }, text: textNumbered(n), addressed: false }
}

/** A bot reports. It reaches the Thread's Tickets as context, and gets a Decision too. */
export function botReport(id: string, thread: string, n: number): InboxEvent {
  return { id, thread, actor: { id: 'coverage', bot: true }, text: textNumbered(n), addressed: false }
}

/** A listed person agrees on a Ticket's Thread. It wakes the Ticket and has an effect, the receipt, but no Eval. */
export function agreement(id: string, thread: string): InboxEvent {
  return { id, thread, actor: { id: PERSON }, text: '+1', addressed: true }
}

export function* numbered(count: number, make: (n: number) => InboxEvent): Generator<InboxEvent, void> {
  for (let n = 0; n < count; n++) yield make(n)
}

const QUIET_THREADS = 1000

/** Of every ten events, five are ignored, four fan out (one of them with a receipt), and one is a duplicate. */
export function mix(name: string, count: number, ticketThreads: string[]): Generator<InboxEvent, void> {
  const make = (n: number): InboxEvent => {
    const id = `${name}-${n}`
    const withTicket = ticketThreads[(Math.floor(n / 10) + n) % ticketThreads.length] ?? ''
    if (n % 10 === 9) return make(n - 9)
    if (n % 10 === 5) return agreement(id, withTicket)
    return n % 2 === 1 ? botReport(id, withTicket, n) : chatter(id, `talk-${((n * 7919) % 1999) % QUIET_THREADS}`, n)
  }
  return numbered(count, make)
}
