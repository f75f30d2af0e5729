import { z } from 'zod'
import type { Actor } from '../../domain/trigger.ts'
import type { Bot } from './api.ts'

/** A message, the same whether an event or history brought it. */
export interface Message {
  id: string
  chat: string
  /** The top of its reply tree or, within a topic, the topic's first message. */
  root?: string
  parent?: string
  /** Feishu's `thread_id`. */
  topic?: string
  at: number
  changedAt: number
  /** Events give no name. */
  sender: { id: string; bot: boolean; name?: string }
  type: string
  /** JSON, in a shape for each type. */
  content: string
  mentions: { key: string; id: string; name: string }[]
  recalled: boolean
  /** What a forwarded bundle holds, once it has been fetched by its id. */
  forwarded?: Message[]
}

export const MESSAGE_ID = /\bom_\w+/g

/** Feishu writes an absent value as an empty string here and there. */
const optional = z
  .string()
  .nullish()
  .transform((value) => value || undefined)

const common = z.object({
  message_id: z.string(),
  chat_id: z.string().default(''),
  root_id: optional,
  parent_id: optional,
  thread_id: optional,
  create_time: z.coerce.number(),
  update_time: z.coerce.number().optional(),
})

function place(raw: z.infer<typeof common>) {
  return {
    id: raw.message_id,
    chat: raw.chat_id,
    root: raw.root_id,
    parent: raw.parent_id,
    topic: raw.thread_id,
    at: raw.create_time,
    changedAt: raw.update_time || raw.create_time,
  }
}

const mention = { key: z.string(), name: z.string().default('') }
const openId = z.object({ open_id: optional }).transform((ids) => ids.open_id ?? '')

export const receivedEvent = z
  .object({
    sender: z.object({ sender_id: openId.prefault({}), sender_type: z.string() }),
    message: common.extend({
      chat_type: z.string(),
      message_type: z.string(),
      content: z.string().default(''),
      mentions: z.array(z.object({ ...mention, id: openId })).nullish(),
    }),
  })
  .transform(({ sender, message }): { message: Message; direct: boolean } => ({
    direct: message.chat_type === 'p2p',
    message: {
      ...place(message),
      sender: { id: sender.sender_id, bot: ['bot', 'app'].includes(sender.sender_type) },
      type: message.message_type,
      content: message.content,
      mentions: message.mentions ?? [],
      recalled: false,
    },
  }))

export const recalledEvent = z.object({
  message_id: z.string(),
  chat_id: z.string(),
  recall_time: z.coerce.number().optional(),
})

export const historyItem = common
  .extend({
    sender: z.object({ id: optional, sender_type: optional, sender_name: optional }).prefault({}),
    msg_type: z.string().default('unknown'),
    body: z.object({ content: optional }).nullish(),
    mentions: z.array(z.object({ ...mention, id: z.string() })).nullish(),
    deleted: z.boolean().default(false),
  })
  .transform((item): Message => ({
    ...place(item),
    sender: { id: item.sender.id ?? '', bot: item.sender.sender_type === 'app', name: item.sender.sender_name },
    type: item.msg_type,
    content: item.body?.content ?? '',
    mentions: item.mentions ?? [],
    recalled: item.deleted,
  }))

/** Events name a bot by its open id, history by its app's id. */
export function isAgent(id: string, bot: Bot): boolean {
  return id === bot.id || id === bot.appId
}

export function mentionsAgent(message: Message, bot: Bot): boolean {
  return message.mentions.some(({ id }) => isAgent(id, bot))
}

export function actorOf({ sender }: Message): Actor {
  return { type: sender.bot ? 'bot' : 'person', id: sender.id, name: sender.name ?? sender.id }
}
