import type { Account, Chat, Message, Placement, Tenant } from './tenant.ts'

/** What people do in one chat. */
export class Conversation {
  readonly id: string
  readonly chat: Chat
  readonly #tenant: Tenant

  constructor(tenant: Tenant, chat: Chat) {
    this.id = chat.id
    this.chat = chat
    this.#tenant = tenant
    tenant.chats.set(chat.id, chat)
  }

  /** `@helper`, `@all` and the name of anyone known become mentions. */
  say(sender: Account, text: string, placement?: Placement): Message {
    return this.send(sender, 'text', { text }, placement)
  }

  /** Writes in the topic of a message, opening it if need be. */
  reply(sender: Account, replyTo: Message, text: string): Message {
    return this.say(sender, text, { replyTo, inTopic: true })
  }

  /** Any type, in Feishu's own shape. In a post, mention with `{ tag: 'at', user_id: '@helper' }`. */
  send(sender: Account, type: string, content: Record<string, unknown>, placement?: Placement): Message {
    const text = typeof content.text === 'string' ? content.text : ''
    return this.#tenant.add(this.chat, sender, { type, content, text }, placement)
  }

  image(sender: Account, data: Uint8Array, placement?: Placement): Message {
    return this.send(sender, 'image', { image_key: this.#upload('img', 'image/png', data) }, placement)
  }

  file(sender: Account, name: string, data: Uint8Array, placement?: Placement): Message {
    const content = { file_key: this.#upload('file', 'application/octet-stream', data), file_name: name }
    return this.send(sender, 'file', content, placement)
  }

  forward(sender: Account, forwarded: Message[]): Message {
    return this.#tenant.add(this.chat, sender, { type: 'merge_forward', content: {}, text: '', forwarded })
  }

  recall(message: Message): void {
    message.recalledAt = this.#tenant.now()
    this.#tenant.emit('recall', message)
  }

  #upload(prefix: string, mediaType: string, data: Uint8Array): string {
    const key = this.#tenant.newId(`${prefix}_v3`)
    this.#tenant.files.set(key, { mediaType, data })
    return key
  }
}
