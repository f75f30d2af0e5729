import { type Context, Hono } from 'hono'
import type { Faults } from './faults.ts'
import { APP, BOT, type Chat, type Message, type Placement, type Tenant } from './tenant.ts'
import { historyItem, postOf } from './wire.ts'

const HOUR = 3_600_000
const LARGEST_REQUEST: Record<string, number> = { post: 30_000, text: 150_000 }

interface Outgoing {
  msg_type: string
  content: string
  uuid?: string
  receive_id?: string
  reply_in_thread?: boolean
}

class Refused extends Error {
  readonly code: number

  constructor(code: number, message: string) {
    super(message)
    this.code = code
  }
}

export interface Gateway {
  tenant: Tenant
  faults: Faults
  /** The tenant access tokens that are good. */
  tokens: Set<string>
  endpoint: () => object
}

export function restApi({ tenant, faults, tokens, endpoint }: Gateway): Hono {
  const uuids = new Map<string, Message>()
  const need = (scope: string) => {
    if (!tenant.scopes.has(scope) && !tenant.scopes.has(`${scope}:readonly`))
      throw new Refused(99991672, `Access denied. This scope is required: [${scope}]`)
  }
  const chatOf = (id = ''): Chat => {
    const chat = tenant.chats.get(id)
    if (!chat?.hasBot) throw new Refused(230002, 'The bot can not be outside the group.')
    return chat
  }
  const messageOf = (context: Context): Message => {
    const message = tenant.messages.get(context.req.param('id') ?? '')
    if (!message) throw new Refused(230001, 'Your request contains an invalid request parameter.')
    chatOf(message.chat.id)
    return message
  }
  const standing = (message: Message): Message => {
    if (message.recalledAt !== undefined) throw new Refused(230011, 'The message was withdrawn.')
    return message
  }
  const itemOf = (context: Context, message: Message) =>
    historyItem(message, context.req.query('with_sender_name') === 'true')

  const send = (body: Outgoing, chat: Chat, placement?: Placement) => {
    need('im:message:send_as_bot')
    if ((body.uuid?.length ?? 0) > 50) throw new Refused(230001, 'The uuid is too long.')
    const earlier = uuids.get(body.uuid ?? '')
    if (earlier && tenant.now() - earlier.at < HOUR) return historyItem(earlier, false)
    if (Buffer.byteLength(JSON.stringify(body)) > (LARGEST_REQUEST[body.msg_type] ?? 0)) {
      throw new Refused(230025, 'The length of the message content reaches its limit.')
    }
    const message = tenant.add(chat, BOT, draftOf(body), placement)
    if (body.uuid) uuids.set(body.uuid, message)
    return historyItem(message, false)
  }

  const history = (context: Context): Message[] => {
    need('im:message:readonly')
    const { container_id_type: type, container_id: id, start_time, end_time, sort_type } = context.req.query()
    const [from, to] = [Number(start_time ?? 0) * 1000, Number(end_time ?? Infinity) * 1000 + 999]
    const all = [...tenant.messages.values()]
    const messages =
      type === 'thread'
        ? all.filter(({ topic }) => topic === id)
        : all.filter((each) => each.chat.id === id && !tenant.isTopicReply(each) && each.at >= from && each.at <= to)
    if (type === 'thread' && messages.length === 0) throw new Refused(230019, 'The thread does NOT exist.')
    if (chatOf(type === 'thread' ? messages[0]?.chat.id : id).mode !== 'direct') need('im:message.group_msg')
    return sort_type === 'ByCreateTimeDesc' ? messages.reverse() : messages
  }

  const app = new Hono()
  app.onError((error, context) => {
    if (!(error instanceof Refused)) throw error
    return context.json({ code: error.code, msg: error.message }, 400)
  })
  app.use(faults.middleware)
  app.post('/callback/ws/endpoint', async (context) => {
    const { AppID, AppSecret } = await context.req.json<Record<string, string>>()
    if (AppID !== APP.id || AppSecret !== APP.secret) return context.json({ code: 514, msg: 'auth failed', data: {} })
    return ok(endpoint())
  })
  app.post('/open-apis/auth/v3/tenant_access_token/internal', async (context) => {
    const { app_id, app_secret } = await context.req.json<Record<string, string>>()
    if (app_id !== APP.id || app_secret !== APP.secret) return context.json({ code: 10014, msg: 'app secret invalid' })
    if (tokens.size === 0) tokens.add(`t-${crypto.randomUUID()}`)
    return context.json({ code: 0, msg: 'ok', tenant_access_token: [...tokens][0], expire: 7200 })
  })
  app.use(async (context, next) => {
    const token = context.req.header('authorization')?.replace('Bearer ', '') ?? ''
    if (!tokens.has(token)) throw new Refused(99991663, 'Invalid access token for authorization.')
    await next()
  })
  app.get('/open-apis/bot/v3/info', (context) =>
    context.json({ code: 0, msg: 'ok', bot: { open_id: BOT.id, app_name: BOT.name } }),
  )
  app.get('/open-apis/application/v6/scopes', () =>
    ok({
      scopes: [
        ...[...tenant.scopes].map((scope_name) => ({ scope_name, grant_status: 1, scope_type: 'tenant' })),
        // Granted for acting as a signed-in person, which gives the bot nothing.
        { scope_name: 'im:message', grant_status: 1, scope_type: 'user' },
      ],
    }),
  )

  const im = app.basePath('/open-apis/im/v1')
  im.get('/chats', (context) => {
    need('im:chat:readonly')
    const groups = [...tenant.chats.values()].filter(({ hasBot, mode }) => hasBot && mode !== 'direct')
    return page(context, groups, 100, ({ id, name }) => ({ chat_id: id, name }))
  })
  im.get('/chats/:id/members', (context) => {
    need('im:chat:readonly')
    const people = chatOf(context.req.param('id')).members.filter(({ appId }) => !appId)
    return page(context, people, 100, ({ id, name }) => ({ member_id: id, member_id_type: 'open_id', name }))
  })
  im.get('/messages', (context) => page(context, history(context), 50, (message) => itemOf(context, message)))
  im.get('/messages/:id', (context) => {
    need('im:message:readonly')
    const message = messageOf(context)
    const forwarded = (message.forwarded ?? []).map((child) => ({
      ...itemOf(context, child),
      upper_message_id: message.id,
    }))
    // No order is promised, so the bundle does not come first.
    return ok({ items: [...forwarded, itemOf(context, message)] })
  })
  im.get('/messages/:id/resources/:key', (context) => {
    need('im:message:readonly')
    const key = context.req.param('key')
    const file = JSON.stringify(standing(messageOf(context)).content).includes(key) && tenant.files.get(key)
    if (!file || key.startsWith('img_') !== (context.req.query('type') === 'image'))
      throw new Refused(234003, 'File not in message.')
    return new Response(Buffer.from(file.data), { headers: { 'content-type': file.mediaType } })
  })
  im.post('/messages', async (context) => {
    const body = await context.req.json<Outgoing>()
    return ok(send(body, chatOf(body.receive_id)))
  })
  im.post('/messages/:id/reply', async (context) => {
    const body = await context.req.json<Outgoing>()
    const replyTo = standing(messageOf(context))
    return ok(send(body, replyTo.chat, { replyTo, inTopic: body.reply_in_thread }))
  })
  im.post('/messages/:id/reactions', async (context) => {
    need('im:message.reactions:write_only')
    const { reaction_type } = await context.req.json<{ reaction_type: { emoji_type: string } }>()
    const { id, reactions } = standing(messageOf(context))
    if (!reactions.includes(reaction_type.emoji_type)) reactions.push(reaction_type.emoji_type)
    return ok({ reaction_id: `${id}-${reaction_type.emoji_type}`, reaction_type })
  })
  return app
}

function ok(data: object): Response {
  return Response.json({ code: 0, msg: 'success', data })
}

/** A page's token is the id of its first item, so that newer items do not shift it. */
function page<T extends { id: string }>(
  context: Context,
  all: T[],
  largest: number,
  itemOf: (item: T) => object,
): Response {
  const size = Number(context.req.query('page_size') ?? 20)
  if (size > largest) throw new Refused(99992402, 'field validation failed')
  const start = Math.max(
    0,
    all.findIndex(({ id }) => id === context.req.query('page_token')),
  )
  const next = all[start + size]
  return ok({
    items: all.slice(start, start + size).map(itemOf),
    has_more: next !== undefined,
    page_token: next?.id ?? '',
  })
}

function draftOf({ msg_type: type, content }: Outgoing) {
  const parsed = JSON.parse(content) as { text?: string; zh_cn?: { content: { text: string }[][] } }
  if (type === 'text') return { type, content: parsed, text: parsed.text ?? '' }
  const text = parsed.zh_cn?.content[0]?.[0]?.text ?? ''
  if (/!\[[^\]]*\]\((?!img_)/.test(text)) throw new Refused(230001, 'The content contains an invalid image key.')
  return { type, content: postOf(text), text }
}
