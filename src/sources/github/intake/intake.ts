import { z } from 'zod'
import type { TriggerContent } from '../../../domain/trigger.ts'
import type { FilteredEvent, SourceEvent } from '../../contract.ts'
import { type Agent, actorOf } from '../account.ts'
import type { Text } from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { eventOf, subjectAt } from '../events.ts'
import { mentions } from '../markdown/mentions.ts'
import { type Conversation, eventIds, homeOf, keyOf } from '../names.ts'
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
  catchUp(conversation: Conversation, firstSubscription: boolean): Promise<Snapshot | undefined> {
    return this.#inTurn(keyOf(conversation), () => this.#read(conversation, firstSubscription))
  }

  /** Commits one message that a webhook carried whole, with no request to GitHub. */
  take(carried: Snapshot, id: string): Promise<void> {
    return this.#inTurn(keyOf(carried.conversation), async () => {
      const snapshot = await this.#underFollowedName(carried)
      const agent = await this.#connection.account.agent()
      const happenings = happeningsOf(snapshot, { agent, since: 0 }).filter((happening) => happening.id === id)
      await this.#commit(snapshot, agent, happenings, await this.#followedFrom(snapshot))
    })
  }

  async #read(conversation: Conversation, firstSubscription: boolean): Promise<Snapshot | undefined> {
    const { api, account, options, host } = this.#connection
    const agent = await account.agent()
    const start = await this.positions.start(conversation.repository)
    let since = await this.positions.since(conversation.repository)
    const fetched = await fetchSnapshot(api, conversation, firstSubscription ? 0 : since)
    if (!fetched) return undefined
    const snapshot = await this.#underFollowedName(fetched)
    const { pull_request, user, body, created_at } = snapshot.issue
    // All that was ever said on a pull request that the agent opened is for the Ticket that opened it.
    if (firstSubscription && pull_request && agent.wrote(user, body)) {
      const at = Math.max(created_at, start)
      await host.receive([], { [markKey(snapshot)]: { at } })
      since = Math.min(since, at)
    }
    const followed = await this.#followedFrom(snapshot)
    const summariesSince = followed && Math.max(start, followed.at)
    const listener = { agent, label: options.label, since, summariesSince }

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
    const fresh: Happening[] = []
    for (const happening of happenings) if (!(await host.known(happening.id))) fresh.push(happening)
    const request = followed ? undefined : fresh.find((happening) => this.#asks(happening))
    const from = followed ?? (request && { at: request.at, id: request.id })
    const following = new Set(from && followersOf(from, happenings, snapshot))

    const subjects = new Map<number, NonNullable<TriggerContent['subject']>>()
    const events = fresh.map((happening): SourceEvent | FilteredEvent => {
      const { id, at, url, user } = happening
      if (happening.unreadable || (!following.has(happening) && !this.#asks(happening))) {
        return { id, url, actor: actorOf(user), filtered: whyFiltered(happening, agent) }
      }
      const subject = subjects.get(at) ?? subjectAt(snapshot, at, agent)
      subjects.set(at, subject)
      return eventOf(this.#connection, snapshot, happening, subject)
    })
    const positions = {
      ...duePositions(options.conditions, snapshot),
      ...(request && from && { [markKey(snapshot)]: from }),
    }
    if (events.length + Object.keys(positions).length > 0) await host.receive(events, positions)
  }

  /** After a rename, a conversation goes by the name that a Ticket follows it under, or else by the present one. */
  async #underFollowedName(snapshot: Snapshot): Promise<Snapshot> {
    const { repositories } = this.#connection
    const asked = snapshot.conversation.repository
    const { present, former } = await this.positions.namesOf(repositories.find(homeOf(snapshot.issue)) ?? asked)
    const under = (repository: string) => ({ ...snapshot, conversation: { ...snapshot.conversation, repository } })
    for (const name of former) if (await this.#followedFrom(under(name))) return under(name)
    return former.includes(asked.toLowerCase()) ? under(present) : snapshot
  }

  #asks({ addressed, kind, scope }: Happening): boolean {
    return addressed || (kind === 'message' && this.#connection.options.receive.includes(scope))
  }

  async #followedFrom(snapshot: Snapshot): Promise<Mark | undefined> {
    const { host } = this.#connection
    const key = keyOf(snapshot.conversation)
    // In this order, a request that is decided between the two questions shows in one of the answers.
    const busy = await host.busy(key)
    const subscribed = await host.subscribed(key)
    if (!busy && !subscribed) return undefined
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

/** Within the request's own second, only things of its kind can be told to have come before it. */
function followersOf(from: Mark, happenings: Happening[], { conversation }: Snapshot): Happening[] {
  const request = happenings.findIndex(({ id }) => id === from.id)
  return happenings.filter(
    ({ id, at, scope }, index) =>
      at >= from.at &&
      (index >= request || scope !== happenings[request]?.scope) &&
      id !== eventIds.opened(conversation),
  )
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

function whyFiltered({ markdown, kind, scope, unreadable }: Happening, { handle }: Agent): string {
  if (unreadable) return 'It was edited before it was read, and GitHub does not give what its author wrote'
  const quotedOnly = handle && kind === 'message' && markdown?.toLowerCase().includes(handle.toLowerCase())
  const address = quotedOnly
    ? `It has ${handle} only in a quotation, code, a link, hidden text or a longer name`
    : 'It does not address the agent'
  const outside = kind === 'message' ? `\`receive\` lacks \`${scope}\`` : 'it is no new message'
  return `${address}, no Ticket followed the conversation, and ${outside}`
}
