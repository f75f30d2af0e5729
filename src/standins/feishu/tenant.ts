import { EventEmitter } from 'node:events'

export const APP = { id: 'cli_0123456789abcdef', secret: 'stand-in-feishu-secret' }

export interface Account {
  /** The open id. */
  id: string
  name: string
  /** Only a bot has one. */
  appId?: string
}

export const BOT: Account = { id: 'ou_helper', name: 'helper', appId: APP.id }

export interface Chat {
  id: string
  name: string
  /** In a `topics` group every root message opens a topic. */
  mode: 'group' | 'topics' | 'direct'
  members: Account[]
  hasBot: boolean
}

export interface Message {
  id: string
  chat: Chat
  sender: Account
  at: number
  type: string
  content: object
  /** What was said, as typed: the Markdown, for a post of the agent's. */
  text: string
  mentions: { key: string; account: Account }[]
  root?: Message
  parent?: Message
  topic?: string
  recalledAt?: number
  forwarded?: Message[]
  reactions: string[]
}

export interface Placement {
  replyTo?: Message
  /** Opens a topic on `replyTo`. A reply to a message of a topic stays in it anyway. */
  inTopic?: boolean
}

export type Draft = Pick<Message, 'type' | 'content' | 'text' | 'forwarded'>

const ALL_SCOPES = [
  'im:message.group_at_msg:readonly',
  'im:message.group_msg',
  'im:message.p2p_msg:readonly',
  'im:message:readonly',
  'im:message:send_as_bot',
  'im:message.reactions:write_only',
  'im:chat:readonly',
]

/** What a Feishu organisation holds. Emits `message` and `recall`. */
export class Tenant extends EventEmitter<{ message: [Message]; recall: [Message] }> {
  readonly accounts = new Map([[BOT.name, BOT]])
  readonly chats = new Map<string, Chat>()
  /** Oldest first. */
  readonly messages = new Map<string, Message>()
  readonly files = new Map<string, { mediaType: string; data: Uint8Array }>()
  readonly scopes = new Set(ALL_SCOPES)
  readonly now: () => number
  #ids = 0

  constructor(now: () => number) {
    super()
    this.now = now
  }

  newId(prefix: string): string {
    return `${prefix}_${(++this.#ids).toString(16).padStart(8, '0')}`
  }

  /** In a person's message, `@name` of an account becomes a mention, and `@all` one of everybody. */
  add(chat: Chat, sender: Account, draft: Draft, { replyTo, inTopic }: Placement = {}): Message {
    const mentions: Message['mentions'] = []
    const mention = (typed: string, name: string) => {
      const account = this.accounts.get(name)
      if (!account) return name === 'all' ? '@_all' : typed
      const key = `@_user_${mentions.length + 1}`
      mentions.push({ key, account })
      return key
    }
    const json = JSON.stringify(draft.content)
    const content = JSON.parse(sender === BOT ? json : json.replaceAll(/@(\w+)/g, mention)) as object
    const message: Message = {
      ...draft,
      id: this.newId('om'),
      chat,
      sender,
      at: this.now(),
      content,
      mentions,
      reactions: [],
    }
    if (replyTo && (inTopic || (replyTo.topic && (chat.mode === 'topics' || this.isTopicReply(replyTo))))) {
      message.topic = replyTo.topic ??= this.newId('omt')
      message.root = message.parent = this.isTopicReply(replyTo) ? replyTo.root : replyTo
    } else if (replyTo) {
      message.root = replyTo.root ?? replyTo
      message.parent = replyTo
    } else if (chat.mode === 'topics') {
      message.topic = this.newId('omt')
    }
    this.messages.set(message.id, message)
    this.emit('message', message)
    return message
  }

  isTopicReply({ topic, root }: Message): boolean {
    return topic !== undefined && root?.topic === topic
  }

  /** Whether the app's scopes let it hear of the message as an event. */
  audible({ chat, sender, mentions }: Message): boolean {
    if (!chat.hasBot || sender === BOT) return false
    if (chat.mode === 'direct') return this.scopes.has('im:message.p2p_msg:readonly')
    const mentioned = mentions.some(({ account }) => account === BOT)
    if (sender.appId) return mentioned && this.scopes.has('im:message.group_at_msg.include_bot:readonly')
    return this.scopes.has('im:message.group_msg') || (mentioned && this.scopes.has('im:message.group_at_msg:readonly'))
  }
}
