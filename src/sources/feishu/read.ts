import { type Page, type Passage, type Reach, Refusal, type SourceHost } from '../contract.ts'
import type { Api } from './api.ts'
import { Declined } from './errors.ts'
import { findMessage, messagePath, pageOfMessages } from './history.ts'
import { actorOf, isAgent, type Message } from './message.ts'
import { Positions } from './positions.ts'
import { textOf } from './text.ts'

const RESOURCE = /^(om_\w+)(?:\/([\w-]+))?$/
const LARGEST_FILE = 50 * 1024 * 1024
const MESSAGES_BEFORE = 20

export const RESOURCES = [
  'om_ID: a Feishu message, whole, with the replies in its topic',
  `om_ID/before: the ${MESSAGES_BEFORE} messages before it in its chat`,
  'om_ID/KEY: an image or file, as a message names it',
].join('\n')

export async function read(
  api: Api,
  host: SourceHost,
  resource: string,
  reach: Reach,
  cursor?: string,
): Promise<Page | undefined> {
  const [, id, part] = RESOURCE.exec(resource) ?? []
  if (!id) return undefined
  const message = await findMessage(api, id)
  if (!message) throw new Refusal('not_found', `Feishu does not show the message ${id}`)
  if (!(await withinReach(api, message, reach))) {
    throw new Refusal('forbidden', `${id} is not in a chat where this Ticket has a conversation`)
  }
  try {
    if (!part) return await readConversation(api, host, message, cursor)
    return await (part === 'before' ? readBefore(api, message) : readAttachment(api, message, part))
  } catch (error) {
    throw error instanceof Declined ? new Refusal('not_found', `${resource} cannot be read. ${error.message}`) : error
  }
}

/** People point at "the screenshot above", so a Ticket reaches the chats of its Threads. */
async function withinReach(api: Api, message: Message, { threads }: Reach): Promise<boolean> {
  if (threads.includes(message.root ?? message.id)) return true
  for (const key of threads) if ((await findMessage(api, key))?.chat === message.chat) return true
  return false
}

/** A Thread has several topics where people opened them on its replies. The cursor is `TOPIC:PAGE`. */
async function readConversation(api: Api, host: SourceHost, message: Message, cursor?: string): Promise<Page> {
  const known = [...(await new Positions(host).all('topic'))].filter(([, topic]) => topic.thread === message.id)
  const topics = [...new Set([message.topic ?? [], known.map(([id]) => id).sort()].flat())]
  const [topic = topics[0], page] = cursor?.split(/:(.*)/s) ?? []
  if (!topic) return { passages: await passagesOf(api, [message]) }
  if (!topics.includes(topic)) throw new Refusal('invalid', `That cursor is not one of ${message.id}`)
  const { messages, next } = await pageOfMessages(api, { topic }, {}, page || undefined)
  const following = topics[topics.indexOf(topic) + 1]
  return {
    passages: await passagesOf(api, [...(cursor ? [] : [message]), ...messages.filter(({ id }) => id !== message.id)]),
    next: next ? `${topic}:${next}` : following && `${following}:`,
  }
}

async function readBefore(api: Api, { id, chat, at }: Message): Promise<Page> {
  const query = { end_time: Math.ceil(at / 1000), sort_type: 'ByCreateTimeDesc' }
  const { messages } = await pageOfMessages(api, { chat }, query)
  const before = messages.filter((message) => message.at <= at && message.id !== id).slice(0, MESSAGES_BEFORE)
  return { passages: await passagesOf(api, before.reverse()) }
}

async function readAttachment(api: Api, message: Message, key: string): Promise<Page> {
  const image = key.startsWith('img_')
  const response = await api.download(`${messagePath(message.id)}/resources/${key}`, { type: image ? 'image' : 'file' })
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    size += chunk.length
    if (size > LARGEST_FILE) throw new Refusal('too_large', `The file is over ${LARGEST_FILE / 1024 / 1024} MB`)
    chunks.push(chunk)
  }
  const [mediaType = 'application/octet-stream'] = response.headers.get('content-type')?.split(';') ?? []
  const given = /\[file ([^\n]*): resource [\w/-]+\]$/.exec(message.type === 'file' ? textOf(message) : '')?.[1]
  const name = given ?? (image ? `${key}.${mediaType.split('/')[1]}` : key)
  // With its message, by which the host tells whose file it is.
  return { passages: await passagesOf(api, [message]), file: { name, mediaType, data: Buffer.concat(chunks) } }
}

async function passagesOf(api: Api, messages: Message[]): Promise<Passage[]> {
  const bot = await api.bot()
  return messages
    .filter(({ recalled, type }) => !recalled && type !== 'system')
    .map((message) => {
      const own = isAgent(message.sender.id, bot)
      return {
        actor: own ? { type: 'none' } : actorOf(message),
        at: message.changedAt,
        heading: own ? `${message.id}, by you` : message.id,
        text: textOf(message),
        place: message.chat,
      }
    })
}
