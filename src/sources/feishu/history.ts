import { z } from 'zod'
import type { Api, Query } from './api.ts'
import { nothingIfDeclined } from './errors.ts'
import { historyItem, type Message } from './message.ts'

const MESSAGES = '/im/v1/messages'
const found = z.object({ items: z.array(historyItem) })

export type Container = { chat: string } | { topic: string }

export function messagePath(id: string): string {
  return `${MESSAGES}/${encodeURIComponent(id)}`
}

export async function fetchMessage(api: Api, id: string): Promise<Message | undefined> {
  const { items } = found.parse(await api.get(messagePath(id), { with_sender_name: true }))
  const message = items.find((item) => item.id === id)
  const forwarded = items.filter((item) => item !== message)
  return message?.type === 'merge_forward' ? { ...message, forwarded } : message
}

/** Nothing where the message is gone or the app may not read it. */
export function findMessage(api: Api, id: string): Promise<Message | undefined> {
  return fetchMessage(api, id).catch(nothingIfDeclined)
}

/** Oldest first. A chat lists no replies inside its topics. */
export async function messagesSince(api: Api, container: Container, since: number): Promise<Message[]> {
  // A topic takes no time range, so it is read backwards.
  const range = 'chat' in container ? { start_time: Math.floor(since / 1000) } : {}
  const messages: Message[] = []
  for await (const item of api.items(MESSAGES, { ...queryOf(container), ...range, sort_type: 'ByCreateTimeDesc' })) {
    const message = historyItem.parse(item)
    if (message.at < since) break
    messages.push(message)
  }
  return messages.reverse()
}

/** The topics on a chat's latest messages, the newest first. */
export async function latestTopics(api: Api, chat: string, messages: number): Promise<string[]> {
  const topics: string[] = []
  let left = messages
  for await (const item of api.items(MESSAGES, { ...queryOf({ chat }), sort_type: 'ByCreateTimeDesc' })) {
    const { topic } = historyItem.parse(item)
    if (topic) topics.push(topic)
    if (--left === 0) break
  }
  return topics
}

export async function pageOfMessages(api: Api, container: Container, query: Query, cursor?: string) {
  const { items, next } = await api.page(MESSAGES, { ...queryOf(container), ...query }, cursor)
  return { messages: items.map((item) => historyItem.parse(item)), next }
}

function queryOf(container: Container): Query {
  const [type, id] = 'chat' in container ? ['chat', container.chat] : ['thread', container.topic]
  return { container_id_type: type, container_id: id, with_sender_name: true }
}

/** The key of a message's Thread: the top of its reply tree, also where a topic was opened on a reply. */
export async function threadKeyOf(api: Api, message: Message): Promise<string> {
  if (!message.root) return message.id
  return (message.topic && (await findMessage(api, message.root))?.root) || message.root
}
