import http from 'node:http'
import https from 'node:https'
import { getRequestListener } from '@hono/node-server'
import { closeServer, listenLocally } from '../../support/local-server.ts'
import { Conversation } from './conversation.ts'
import { Faults } from './faults.ts'
import { restApi } from './rest.ts'
import { LongConnection } from './socket.ts'
import { type Account, APP, BOT, type Message, Tenant } from './tenant.ts'
import { recalledEvent, receivedEvent } from './wire.ts'

export interface FeishuSettings {
  now?: () => number
  /** The interval that clients are told to ping at. Default: Feishu's 120. */
  pingSeconds?: number
  /** Serves HTTPS and WSS. */
  tls?: { key: string; cert: string }
}

/** A stand-in for Feishu, with one app whose bot is `@helper`: REST, the long connection, and ways to go wrong. */
export async function startFeishu({ now = Date.now, pingSeconds = 120, tls }: FeishuSettings = {}) {
  const tenant = new Tenant(now)
  const faults = new Faults()
  const tokens = new Set<string>()
  const server = tls ? https.createServer(tls) : http.createServer()
  const socket = new LongConnection(server, pingSeconds)
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${await listenLocally(server)}`
  const endpoint = () => ({
    URL: `${url.replace('http', 'ws')}/ws/v2?fpid=1&device_id=1&service_id=1`,
    ClientConfig: socket.clientConfig,
  })
  const listener = getRequestListener(restApi({ tenant, faults, tokens, endpoint }).fetch, {
    overrideGlobalObjects: false,
  })
  server.on('request', (request, response) => void listener(request, response))
  tenant.on('message', (message) => tenant.audible(message) && socket.send(receivedEvent(message)))
  tenant.on('recall', (message) => message.chat.hasBot && socket.send(recalledEvent(message)))

  const account = (created: Account): Account => {
    if (!tenant.accounts.has(created.name)) tenant.accounts.set(created.name, created)
    return tenant.accounts.get(created.name) ?? created
  }
  return {
    url,
    /** An entry of `sources` that reaches this stand-in, less its `kind`, and the variables that it needs. */
    options: { appId: APP.id, appSecretEnv: 'FEISHU_APP_SECRET', domain: url },
    env: { FEISHU_APP_SECRET: APP.secret },
    socket,
    faults,
    /** The app's scopes, to take some away. */
    scopes: tenant.scopes,
    /** The person with the id `ou_NAME`. */
    person: (name: string) => account({ id: `ou_${name}`, name }),
    /** Another app's bot, with the App ID `cli_NAME`. */
    bot: (name: string) => account({ id: `ou_${name}`, name, appId: `cli_${name}` }),
    /** A group with the id `oc_NAME`, which the bot is in. */
    group: (name: string, members: Account[] = [], mode: 'group' | 'topics' = 'group') =>
      new Conversation(tenant, { id: `oc_${name}`, name, mode, members, hasBot: true }),
    direct: (person: Account) =>
      new Conversation(tenant, {
        id: `oc_with_${person.name}`,
        name: '',
        mode: 'direct',
        members: [person],
        hasBot: true,
      }),
    /** What the agent has written, oldest first. */
    sent: (): Message[] => [...tenant.messages.values()].filter(({ sender }) => sender === BOT),
    /** Sends a message's event again, whoever wrote it. */
    replay: (message: Message) => socket.send(receivedEvent(message)),
    expireTokens: () => tokens.clear(),
    async close(): Promise<void> {
      socket.drop()
      await closeServer(server)
    },
  }
}
