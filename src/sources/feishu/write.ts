import { z } from 'zod'
import { messageOf } from '../../domain/problem.ts'
import type { WriteResult } from '../../domain/write.ts'
import { pause } from '../../support/backoff.ts'
import { type OutgoingWrite, type SourceHost, WriteRejected } from '../contract.ts'
import type { Api } from './api.ts'
import { Declined, declined, nothingIfDeclined } from './errors.ts'
import { findMessage, messagePath, messagesSince } from './history.ts'
import { isAgent, type Message } from './message.ts'
import { bodyOf, fingerprintOf, type Format, partsOf } from './outgoing.ts'
import { MINUTE, Positions } from './positions.ts'
import { textOf } from './text.ts'

/** Feishu remembers a `uuid` for an hour. */
const UUID_TRUSTED_MS = 50 * MINUTE
const CLOCK_SKEW_MS = 10_000
/** A chat takes five messages a second. */
const BETWEEN_PARTS_MS = 220

/** Without `message`, a write starts a conversation in the chat. */
const address = z.object({ chat: z.string(), message: z.string().optional(), direct: z.boolean().optional() })
export type Address = z.infer<typeof address>

const sentAnswer = z
  .object({ message_id: z.string(), thread_id: z.string().optional() })
  .transform((sent) => ({ id: sent.message_id, topic: sent.thread_id || undefined }))
type Sent = Pick<Message, 'id' | 'topic'>

export async function write(api: Api, host: SourceHost, outgoing: OutgoingWrite): Promise<WriteResult> {
  const { content } = outgoing
  const { data: to } = address.safeParse(outgoing.address)
  if (to && content.type === 'receipt') return react(api, host, to, outgoing.signal)
  if (to && content.type === 'message') return say(api, host, outgoing, to, content.text)
  throw new WriteRejected(`Feishu takes no ${content.type} at ${JSON.stringify(outgoing.address)}`)
}

/** The same reaction twice is one reaction. A receipt that Feishu declines is not worth holding up the answer. */
async function react(api: Api, host: SourceHost, { message }: Address, signal?: AbortSignal): Promise<WriteResult> {
  if (!message) return {}
  try {
    await api.post(`${messagePath(message)}/reactions`, { reaction_type: { emoji_type: 'OnIt' } }, signal)
    host.healthy('receipts')
  } catch (error) {
    if (!(error instanceof Declined)) throw error
    if (error.reason === 'no-scope') host.unhealthy('receipts', `The bot cannot react. ${error.message}`, error.fix)
  }
  return {}
}

async function say(
  api: Api,
  host: SourceHost,
  outgoing: OutgoingWrite,
  to: Address,
  text: string,
): Promise<WriteResult> {
  const uuidForgotten = outgoing.doubtful && host.now() - outgoing.createdAt > UUID_TRUSTED_MS
  const arrived = uuidForgotten ? await writtenSince(api, to, outgoing.createdAt - CLOCK_SKEW_MS) : []
  const unclaimed = Map.groupBy(arrived, (message) => fingerprintOf(textOf(message)))
  let first: Sent | undefined
  for (const [index, part] of partsOf(text).entries()) {
    if (first) await pause(BETWEEN_PARTS_MS)
    const sent =
      unclaimed.get(fingerprintOf(part))?.shift() ??
      (await send(api, to, part, `${outgoing.key}-${index}`, outgoing.signal))
    first ??= sent
  }
  const positions = new Positions(host)
  if (to.message && first?.topic && !(await positions.get('topic', first.topic))) {
    const topic = { chat: to.chat, thread: outgoing.thread, readAt: outgoing.createdAt, at: host.now() }
    await positions.set('topic', first.topic, topic)
  }
  if (to.message || !first) return { externalId: first?.id }
  return { externalId: first.id, thread: { key: first.id }, address: { ...to, message: first.id } }
}

/** The agent's messages wherever `send` could have put one. Without the right to read, none: a repeat beats a loss. */
async function writtenSince(api: Api, to: Address, since: number): Promise<Message[]> {
  const bot = await api.bot()
  const topic = to.message && (await findMessage(api, to.message))?.topic
  const inChat = (await messagesSince(api, { chat: to.chat }, since).catch(nothingIfDeclined)) ?? []
  const inTopic = (topic && (await messagesSince(api, { topic }, since).catch(nothingIfDeclined))) || []
  return [...inTopic, ...inChat.filter(({ parent }) => !parent || parent === to.message)].filter(({ sender }) =>
    isAgent(sender.id, bot),
  )
}

/** Gives way, one step for each refusal, in where it writes and in what form. */
async function send(api: Api, to: Address, text: string, uuid: string, signal?: AbortSignal): Promise<Sent> {
  let replyTo = to.message
  let inTopic = !to.direct
  let format: Format = 'markdown'
  for (;;) {
    const body = { ...bodyOf(text, format), uuid }
    try {
      return sentAnswer.parse(
        replyTo
          ? await api.post(`${messagePath(replyTo)}/reply`, { ...body, reply_in_thread: inTopic }, signal)
          : await api.post('/im/v1/messages?receive_id_type=chat_id', { ...body, receive_id: to.chat }, signal),
      )
    } catch (error) {
      if (inTopic && declined(error, 'topics-unsupported')) inTopic = false
      else if (replyTo && declined(error, 'recalled', 'takes-no-reply')) replyTo = undefined
      else if (format === 'markdown' && declined(error, 'bad-content')) format = 'plain'
      else if (format !== 'masked' && declined(error, 'content-filter')) format = 'masked'
      else if (declined(error, 'chat-closed', 'bad-content', 'content-filter'))
        throw new WriteRejected(messageOf(error))
      else throw error
    }
  }
}
