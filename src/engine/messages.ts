import { type AssignmentId, type ThreadId, threadParts, type TriggerId } from '../domain/ids.ts'
import type { Input } from '../domain/input.ts'
import { Refusal } from '../domain/problem.ts'
import type { Ticket } from '../domain/ticket.ts'
import type { Channel, Json, Trigger } from '../domain/trigger.ts'
import { HOUR_MS } from '../domain/usage.ts'
import type { Write, WriteContent } from '../domain/write.ts'
import { inputsOfTrigger } from '../store/queries/inputs.ts'
import { correlatedThreads } from '../store/queries/threads.ts'
import { getTrigger } from '../store/queries/triggers.ts'
import { countMessagesSince, findWrite } from '../store/queries/writes.ts'
import { clearAttentions } from './attention.ts'
import type { Command } from './command.ts'
import { ownSubscriptions, queueWrite, writeIdOf } from './outbox.ts'

/** What became of a worker's message. While paused it stays in the outbox. */
export interface Said {
  write: Write
  /** The same write had been made before, so nothing new goes out. */
  repeated: boolean
  paused: boolean
}

interface Saying {
  channel: Channel
  triggerId: TriggerId
  content: WriteContent
  occasion?: string
  /** Messages allowed beyond the hourly cap. */
  headroom?: number
}

export async function say(c: Command, ticket: Ticket, { occasion, headroom = 0, ...saying }: Saying): Promise<Said> {
  const draft = { ...saying, ticketId: ticket.id }
  const earlier = await findWrite(c.db, writeIdOf(draft, occasion))
  const cap = c.ports.limits().messagesPerHour
  if (!earlier && (await countMessagesSince(c.db, ticket.id, c.now - HOUR_MS)) >= cap + headroom) {
    throw new Refusal('rate_limited', `A Ticket may send ${cap} messages an hour, and this one has. Nothing was sent.`)
  }
  const write = await queueWrite(c, draft, occasion)
  return { write, repeated: earlier !== undefined && earlier.state !== 'failed', paused: c.paused }
}

export async function inputOf(
  c: Command,
  ticket: Ticket,
  triggerId: TriggerId,
): Promise<{ input: Input; trigger: Trigger }> {
  const input = (await inputsOfTrigger(c.db, triggerId)).find(({ ticketId }) => ticketId === ticket.id)
  if (!input) throw new Refusal('not_found', `${triggerId} is not a Trigger that reached this Ticket`)
  return { input, trigger: await getTrigger(c.db, triggerId) }
}

/** A worker writes only to its Ticket's Channels. */
async function channelOf(c: Command, ticket: Ticket, triggerId: TriggerId): Promise<Channel> {
  const { trigger } = await inputOf(c, ticket, triggerId)
  const own = (await ownSubscriptions(c, ticket)).find(({ threadId }) => trigger.threadIds.includes(threadId))
  if (!own)
    throw new Refusal(
      'forbidden',
      `${triggerId} is not on one of this Ticket's own Threads, so you may not write there`,
    )
  const channel = trigger.channel ?? own.channel
  if (!channel) throw new Refusal('invalid', `There is nowhere to answer ${triggerId}`)
  return channel
}

export async function answered(c: Command, ticket: Ticket): Promise<void> {
  ticket.owes = 'nothing'
  await clearAttentions(c, ticket, ({ kind }) => kind === 'unanswered')
}

/** Says what will be done, once per request whatever the wording. */
export async function acknowledge(c: Command, id: AssignmentId, triggerId: TriggerId, text: string): Promise<Said> {
  const { ticket } = await c.running(id)
  const channel = await channelOf(c, ticket, triggerId)
  return say(c, ticket, { channel, triggerId, content: { type: 'message', text }, occasion: 'acknowledgement' })
}

/** Answers where the Trigger was written: by default, the latest request. */
export async function reply(c: Command, id: AssignmentId, text: string, to?: TriggerId): Promise<Said> {
  const { ticket } = await c.running(id)
  const triggerId = to ?? ticket.lastRequest
  const channel = await channelOf(c, ticket, triggerId)
  await answered(c, ticket)
  return say(c, ticket, { channel, triggerId, content: { type: 'message', text } })
}

/** The write of a tool that a Source contributes. The Source has checked that it stays in the Ticket's repository. */
export async function writeForTool(
  c: Command,
  id: AssignmentId,
  channel: Channel,
  name: string,
  input: Json,
): Promise<Said> {
  const { ticket } = await c.running(id)
  const own = (await ownSubscriptions(c, ticket)).map(({ threadId }) => threadId)
  const isOwn = async (threadId: ThreadId) =>
    own.includes(threadId) || (await correlatedThreads(c.db, threadId)).some((each) => own.includes(each))
  if (threadParts(channel.threadId).source !== ticket.repository?.source && !(await isOwn(channel.threadId))) {
    throw new Refusal('forbidden', "That is neither one of this Ticket's Channels nor in its repository")
  }
  return say(c, ticket, { channel, triggerId: ticket.lastRequest, content: { type: 'tool', name, input } })
}

/** Shows on the Ticket that the host refused something that its worker tried. */
export async function recordRefusal(c: Command, id: AssignmentId, tool: string, reason: string): Promise<void> {
  const { ticket } = await c.running(id)
  await c.record(ticket, { type: 'refused', tool, reason })
}
