import { z } from 'zod'
import type { Json, TriggerContent } from '../../../domain/trigger.ts'
import type { FilteredEvent, SourceEvent } from '../../contract.ts'
import { type Agent, actorOf } from '../account.ts'
import type { Text } from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { eventOf, subjectAt } from '../events.ts'
import { mentions } from '../markdown/mentions.ts'
import { type Conversation, eventIds, keyOf } from '../names.ts'
import { duePositions } from './conditions.ts'
import { type Happening, happeningsOf } from './happenings.ts'
import { fetchHistory, wasEdited } from './history.ts'
import { Positions, wholeSecond } from './positions.ts'
import { fetchSnapshot, type Snapshot } from './snapshot.ts'

/** From where on everything in a conversation is wanted: the request that began the work, or else a time. */
const mark = z.object({ at: z.number(), id: z.string().optional() })
type Mark = z.infer<typeof mark>

/**
 * Turns conversations into events. Webhooks and polling both only say where to look, so whichever comes first,
 * and in whatever order, the events are the same.
 */
export class Intake {
  readonly positions: Positions
  readonly #connection: Connection
  readonly #turns = new Map<string, Promise<unknown>>()
  readonly #waiting = new Map<string, Promise<Snapshot | undefined>>()

  constructor(connection: Connection) {
    this.#connection = connection
    this.positions = new Positions(connection)
  }

  /** Commits what is new in a conversation. Calls that wait for the same reading share it. */
  read(conversation: Conversation): Promise<Snapshot | undefined> {
    const key = keyOf(conversation)
    const reading =
      this.#waiting.get(key) ??
      this.#inTurn(key, () => {
        this.#waiting.delete(key)
        return this.#read(conversation, false)
      })
    this.#waiting.set(key, reading)
    return reading
  }

  /** Commits what a Ticket missed before its Subscription was recorded, however long that took. */
  catchUp(conversation: Conversation): Promise<Snapshot | undefined> {
    return this.#inTurn(keyOf(conversation), () => this.#read(conversation, true))
  }

  /** Commits one message that a webhook carried whole, with no request to GitHub. */
  take(snapshot: Snapshot, id: string): Promise<void> {
    return this.#inTurn(keyOf(snapshot.conversation), async () => {
      const agent = await this.#connection.account.agent()
      const happenings = happeningsOf(snapshot, { agent, since: 0 }).filter((happening) => happening.id === id)
      await this.#commit(snapshot, agent, happenings, await this.#followedFrom(snapshot, agent))
    })
  }

  async #read(conversation: Conversation, catchingUp: boolean): Promise<Snapshot | undefined> {
    const { api, account, options } = this.#connection
    const agent = await account.agent()
    const unread = await this.positions.since(conversation.repository)
    const snapshot = await fetchSnapshot(api, conversation, catchingUp ? 0 : unread)
    if (!snapshot) return undefined
    const followed = await this.#followedFrom(snapshot, agent)
    const own = agent.wrote(snapshot.issue.user, snapshot.issue.body)
    const since = catchingUp && own ? Math.min(unread, snapshot.issue.created_at) : unread
    const listener = { agent, label: options.label, since }

    const editable = editableTexts(snapshot, since)
    const matters =
      followed !== undefined ||
      editable.some((text) => mentions(text.body, agent.handle)) ||
      happeningsOf(snapshot, listener).some((happening) => this.#asks(happening))
    if (matters) snapshot.history = await fetchHistory(api, conversation.repository, editable)
    await this.#commit(snapshot, agent, happeningsOf(snapshot, listener), followed)
    return snapshot
  }

  /** A request makes what follows it wanted at once, as no Ticket exists yet that could subscribe. */
  async #commit(snapshot: Snapshot, agent: Agent, happenings: Happening[], followed: Mark | undefined): Promise<void> {
    const { host, options } = this.#connection
    const events: (SourceEvent | FilteredEvent)[] = []
    const positions: Record<string, Json> = duePositions(options.conditions, snapshot)
    const subjects = new Map<number, NonNullable<TriggerContent['subject']>>()
    // Within the request's own second, only the order tells what came before it.
    const request = happenings.findIndex(({ id }) => id === followed?.id)
    let from = followed
    for (const [index, happening] of happenings.entries()) {
      const { id, at, url } = happening
      if (await host.known(id)) continue
      if (!from && this.#asks(happening)) positions[markKey(snapshot)] = from = { at, id }

      const follows = from && at >= from.at && index >= request && id !== eventIds.opened(snapshot.conversation)
      if (follows || this.#asks(happening)) {
        const subject = subjects.get(at) ?? subjectAt(snapshot, at, agent)
        subjects.set(at, subject)
        events.push(eventOf(this.#connection, snapshot, happening, subject))
      } else events.push({ id, url, actor: actorOf(happening.user), filtered: whyFiltered(happening, agent) })
    }
    if (events.length + Object.keys(positions).length > 0) await host.receive(events, positions)
  }

  #asks({ addressed, kind, scope }: Happening): boolean {
    return addressed || (kind === 'message' && this.#connection.options.receive.includes(scope))
  }

  async #followedFrom(snapshot: Snapshot, agent: Agent): Promise<Mark | undefined> {
    const { host } = this.#connection
    const key = keyOf(snapshot.conversation)
    // In this order, a request that is decided between the two questions shows in one of the answers.
    const busy = await host.busy(key)
    const subscribed = await host.subscribed(key)
    if (!busy && !subscribed) return undefined
    if (agent.wrote(snapshot.issue.user, snapshot.issue.body)) return { at: snapshot.issue.created_at }
    const request = mark.optional().parse(await host.position(markKey(snapshot)))
    return request ?? { at: wholeSecond(subscribed?.since ?? 0) }
  }

  #inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    const turn = (this.#turns.get(key) ?? Promise.resolve()).then(work)
    const over: Promise<unknown> = turn
      .catch(() => {})
      .then(() => this.#turns.get(key) === over && this.#turns.delete(key))
    this.#turns.set(key, over)
    return turn
  }
}

function markKey({ conversation }: Snapshot): string {
  return `request:${keyOf(conversation)}`
}

/** The texts that may have been edited. An issue's and a review's own times do not tell. */
export function editableTexts({ issue, comments, reviews }: Snapshot, since: number): Text[] {
  const changed = [
    ...comments.filter((comment) => comment.updated_at >= since),
    ...reviews.flatMap((review) =>
      review.comments.filter((comment) => Math.max(comment.updated_at, review.submitted_at) >= since),
    ),
  ]
  return [issue, ...reviews.filter((review) => review.body), ...changed.filter(wasEdited)]
}

function whyFiltered({ markdown, kind, scope }: Happening, { handle }: Agent): string {
  const quotedOnly = handle && kind === 'message' && markdown?.toLowerCase().includes(handle.toLowerCase())
  const address = quotedOnly
    ? `It has ${handle} only in a quotation, code, a link, hidden text or a longer name`
    : 'It does not address the agent'
  const outside = kind === 'message' ? `\`receive\` lacks \`${scope}\`` : 'it is no new message'
  return `${address}, no Ticket followed the conversation, and ${outside}`
}
