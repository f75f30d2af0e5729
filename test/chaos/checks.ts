import type { Evidence } from './evidence.ts'
import { SCHEDULED } from './model.ts'

/** A frozen node sends what it had in hand as soon as it wakes. GitHub's times are whole seconds. */
const WINDOW_MS = { before: 1000, after: 6000 }

const count = <Item>(items: Item[], fits: (item: Item) => boolean) => items.filter(fits).length
const times = (what: string, found: number, least: number, most = least) =>
  found >= least && found <= most ? [] : [`${what}: ${found}, not ${least === most ? least : `${least} to ${most}`}`]

/** The repeats that the fleet cannot prevent: a write that was already on its way from a frozen node. */
export function repeatsInWindow({ messages, thaws, writes }: Evidence) {
  return [...Map.groupBy(messages, ({ text }) => text)].flatMap(([text, copies]) => {
    const surplus = Math.max(0, copies.length - count(writes, ({ content }) => content.text === text))
    const afterThaw = ({ at }) => thaws.some((thaw) => at >= thaw - WINDOW_MS.before && at <= thaw + WINDOW_MS.after)
    return copies.slice(1).filter(afterThaw).slice(0, surplus)
  })
}

/** A reply in a chat comes with a quotation of the message that it answers. */
const marked = ({ triggers }: Evidence, mark: string) =>
  triggers.filter(({ text }) => text.split('In reply to')[0].includes(mark))
const ticketsFor = (evidence: Evidence, mark: string) =>
  marked(evidence, mark).flatMap(({ id }) => evidence.tickets.filter(({ triggerId }) => triggerId === id))
const firings = ({ triggers }: Evidence) => triggers.filter(({ text }) => text === SCHEDULED)

/** Each answers with what is wrong. */
export const CHECKS: Record<string, (evidence: Evidence) => string[]> = {
  'every event is there, once': (evidence) =>
    evidence.ledger.marks.flatMap((mark) => times(`Triggers with ${mark}`, marked(evidence, mark).length, 1)),

  'each request has exactly one Ticket, and nothing else has one'(evidence) {
    const { ledger, tickets } = evidence
    const founded = [
      ...ledger.requests.map(({ mark }) => ({ name: mark, own: ticketsFor(evidence, mark) })),
      ...firings(evidence).map(({ id }) => ({ name: id, own: tickets.filter(({ triggerId }) => triggerId === id) })),
    ]
    const unasked = tickets.filter((ticket) => !founded.some(({ own }) => own.includes(ticket)))
    return [
      ...founded.flatMap(({ name, own }) => times(`Tickets for ${name}`, own.length, 1)),
      ...unasked.map(({ id }) => `Nobody who may ask asked for Ticket ${id}`),
    ]
  },

  'each message appeared exactly once'(evidence) {
    const excused = new Set(repeatsInWindow(evidence))
    const seen = Map.groupBy(
      evidence.messages.filter((message) => !excused.has(message)),
      ({ text }) => text,
    )
    const written = Map.groupBy(
      evidence.writes.filter(({ content }) => content.type === 'message'),
      ({ content }) => content.text,
    )
    const owed = new Set([...evidence.ledger.answers, ...firings(evidence).map(({ id }) => `Done with question-${id}`)])
    return [...new Set([...owed, ...seen.keys(), ...written.keys()])].flatMap((text) => {
      const writes = written.get(text) ?? []
      // A stop discards a write, which may have arrived already.
      const least = owed.has(text) ? 1 : count(writes, ({ state }) => state !== 'discarded')
      // The host's notices have the same words in every conversation.
      const most = /^(On|About|Hello|Done with) \w+-/.test(text) ? 1 : writes.length
      return times(`Copies of "${text}"`, seen.get(text)?.length ?? 0, Math.min(least, most), most)
    })
  },

  'each pull request appeared exactly once': (evidence) =>
    evidence.ledger.requests.flatMap(({ mark, outcome }) => {
      const tickets = ticketsFor(evidence, mark)
      const found = count(evidence.pullRequests, (branch) => tickets.some(({ id }) => branch.includes(id)))
      return times(`Pull requests for ${mark}`, found, outcome === 'merged' ? 1 : 0, outcome === 'completed' ? 0 : 1)
    }),

  'nothing is stuck'(evidence) {
    const { ledger, tickets, triggers, writes, status } = evidence
    const outcomes = new Map(ledger.requests.map(({ mark, outcome }) => [ticketsFor(evidence, mark)[0]?.id, outcome]))
    return [
      ...[...ledger.unfinished].map(([number, what]) => `Story ${number} waits for ${what}`),
      ...tickets.flatMap(({ id, stage, needs, outcome }) => {
        const due = outcomes.get(id) ?? 'completed'
        return outcome === due ? [] : `Ticket ${id} is ${outcome ?? needs ?? stage}, not ${due}`
      }),
      ...triggers.flatMap(({ id, disposition }) => (disposition.state === 'queued' ? `${id} is still queued` : [])),
      ...writes.flatMap(({ id, state, error }) => (/sent|discarded/.test(state) ? [] : `${id} is ${state}: ${error}`)),
      ...status.problems.map(({ message }) => `A problem is still shown: ${message}`),
    ]
  },

  'no node ended by itself': ({ crashes }) => crashes,

  'no process is left': ({ processes }) => processes,
}

/** The checks that fail, each with what it found. */
export function violationsIn(evidence: Evidence): Record<string, string[]> {
  const results = Object.entries(CHECKS).map(([name, check]) => [name, check(evidence)] as const)
  return Object.fromEntries(results.filter(([, found]) => found.length > 0))
}
