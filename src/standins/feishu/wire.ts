import { APP, type Message } from './tenant.ts'

function place(message: Message) {
  return {
    message_id: message.id,
    chat_id: message.chat.id,
    root_id: message.root?.id,
    parent_id: message.parent?.id,
    thread_id: message.topic,
    create_time: String(message.at),
    update_time: String(message.recalledAt ?? message.at),
  }
}

function contentOf({ type, content }: Message): string {
  return type === 'merge_forward' ? 'Merged and Forwarded Message' : JSON.stringify(content)
}

/** A message as history gives it. */
export function historyItem(message: Message, withName: boolean) {
  const { sender, recalledAt } = message
  return {
    ...place(message),
    msg_type: message.type,
    deleted: recalledAt !== undefined,
    updated: false,
    sender: {
      ...(sender.appId
        ? { id: sender.appId, id_type: 'app_id', sender_type: 'app' }
        : { id: sender.id, id_type: 'open_id', sender_type: 'user' }),
      sender_name: withName ? sender.name : undefined,
    },
    body: { content: recalledAt === undefined ? contentOf(message) : 'This message was recalled' },
    mentions: message.mentions.map(({ key, account }) => ({
      key,
      id: account.id,
      id_type: 'open_id',
      name: account.name,
    })),
  }
}

export function receivedEvent(message: Message) {
  return envelope('im.message.receive_v1', {
    sender: { sender_id: { open_id: message.sender.id }, sender_type: message.sender.appId ? 'bot' : 'user' },
    message: {
      ...place(message),
      chat_type: message.chat.mode === 'direct' ? 'p2p' : 'group',
      message_type: message.type,
      content: contentOf(message),
      ...(message.mentions.length > 0 && {
        mentions: message.mentions.map(({ key, account }) => ({
          key,
          id: { open_id: account.id },
          name: account.name,
        })),
      }),
    },
  })
}

export function recalledEvent({ id, chat, recalledAt }: Message) {
  const event = { message_id: id, chat_id: chat.id, recall_time: String(recalledAt), recall_type: 'message_owner' }
  return envelope('im.message.recalled_v1', event)
}

/** Each delivery has its own `event_id`, so that only the message's id can tell a repeat. */
function envelope(type: string, event: object): object {
  return { schema: '2.0', header: { event_id: crypto.randomUUID(), event_type: type, app_id: APP.id }, event }
}

/** History never gives Markdown back: it has become rows of other elements. */
export function postOf(markdown: string): object {
  const rows = markdown.split(/^```(.*)\n([^]*?)^```$/m).flatMap((piece, index, pieces): object[][] => {
    if (index % 3 === 1) return []
    if (index % 3 === 2) return [[{ tag: 'code_block', language: pieces[index - 1]?.toUpperCase(), text: piece }]]
    return piece.split('\n').map(rowOf)
  })
  return { title: '', content: rows }
}

function rowOf(line: string): object[] {
  return line.split(/(\[[^\][]*\]\([^()]*\))/).map((piece) => {
    const [, text, href] = /^\[(.*)\]\((.*)\)$/.exec(piece) ?? []
    return href ? { tag: 'a', text, href } : { tag: 'text', text: piece.replaceAll(/\*\*|`|^#+ /g, ''), style: [] }
  })
}
