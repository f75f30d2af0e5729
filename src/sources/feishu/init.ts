import type { Check } from '../../domain/problem.ts'
import { Api } from './api.ts'
import { groupsOf } from './chats.ts'
import { checkApp } from './check.ts'
import { connect } from './connection.ts'
import { fetchMessage } from './history.ts'
import type { Message } from './message.ts'
import { baseUrlOf, type Chat, options } from './options.ts'

export interface Credentials {
  appId: string
  appSecret: string
  /** `feishu`, `lark` or a URL. */
  domain: string
}

export interface FirstMessage {
  sender: { id: string; name: string }
  chat: Chat
}

function apiOf({ appId, appSecret, domain }: Credentials, signal?: AbortSignal): Api {
  return new Api({ id: appId, baseUrl: baseUrlOf(domain), secret: () => appSecret }, signal)
}

/** The first check is of the credentials, and on success names the bot in its `detail`. */
export async function verifyApp(credentials: Credentials): Promise<Check[]> {
  const [issue] = options.safeParse({ appId: credentials.appId, domain: credentials.domain }).error?.issues ?? []
  if (!issue) return checkApp(apiOf(credentials))
  const fix = 'Copy the App ID from Credentials & Basic Info in the developer console'
  return [{ name: String(issue.path[0]), ok: false, detail: issue.message, fix }]
}

export function listChats(credentials: Credentials): Promise<{ id: string; name: string }[]> {
  return groupsOf(apiOf(credentials))
}

/**
 * Connects, and waits for a person to write to the bot; answers nothing once aborted. The developer console saves
 * the choice of a long connection only while one is open, which `onConnected` announces.
 */
export async function waitForMessage(
  credentials: Credentials,
  signal: AbortSignal,
  onConnected = () => {},
): Promise<FirstMessage | undefined> {
  const heard = new AbortController()
  const api = apiOf(credentials, signal)
  let first: FirstMessage | undefined
  const message = async ({ id, sender }: Message, chat: Chat) => {
    if (sender.bot) return
    const named = await fetchMessage(api, id).catch(() => undefined)
    first ??= { sender: { id: sender.id, name: named?.sender.name ?? sender.id }, chat }
    // After the acknowledgement, or Feishu would send the message again, to the service.
    setImmediate(() => heard.abort())
  }
  const listener = { message, recall: async () => {}, connected: onConnected }
  const { pingTimeoutSeconds } = options.parse({ appId: credentials.appId })
  await connect(api, pingTimeoutSeconds, listener, AbortSignal.any([signal, heard.signal])).catch((error: unknown) => {
    if (!signal.aborted) throw error
  })
  return first
}
