import { z } from 'zod'
import type { Check } from '../../domain/problem.ts'
import { Fault, type SourceHost } from '../contract.ts'
import type { Api } from './api.ts'
import { explain } from './errors.ts'
import { pageOfMessages } from './history.ts'
import type { Options } from './options.ts'
import { Positions } from './positions.ts'

const GRANTED = 1
const grant = z.object({ scope_name: z.string(), grant_status: z.number(), scope_type: z.string().optional() })
const scopesAnswer = z.object({ scopes: z.array(grant).default([]) })

const GROUP_MESSAGES = ['im:message.group_msg', 'im:message.group_msg:readonly'] as const

/** Each scope to ask for, followed by the wider ones that do as well. */
const SCOPES = [
  ['im:message.group_at_msg:readonly', 'im:message.group_at_msg', ...GROUP_MESSAGES],
  GROUP_MESSAGES,
  ['im:message.p2p_msg:readonly', 'im:message.p2p_msg'],
  ['im:message:readonly', 'im:message'],
  ['im:message:send_as_bot', 'im:message'],
  ['im:message.reactions:write_only', 'im:message'],
  ['im:chat:readonly', 'im:chat'],
] as const

async function attempt(name: string, test: () => Promise<string | undefined>): Promise<Check> {
  try {
    return { name, ok: true, detail: await test() }
  } catch (error) {
    return { name, ok: false, ...explain(error) }
  }
}

/** What can be tried with the app's credentials alone. Opens no connection, which would draw events off the service. */
export async function checkApp(api: Api): Promise<Check[]> {
  const app = await attempt('app and bot', async () => (await api.bot()).name)
  if (!app.ok) return [app]
  return [
    app,
    await attempt('scopes', () => checkScopes(api)),
    await attempt('long connection', () => api.endpoint().then(() => undefined)),
  ]
}

async function checkScopes(api: Api): Promise<undefined> {
  const { scopes } = scopesAnswer.parse(await api.get('/application/v6/scopes'))
  // A scope of the type `user` is for acting as a signed-in person, and gives the bot nothing.
  const usable = scopes.filter((scope) => scope.grant_status === GRANTED && scope.scope_type !== 'user')
  const granted = new Set(usable.map((scope) => scope.scope_name))
  const missing = SCOPES.filter((choices) => !choices.some((scope) => granted.has(scope))).map(([scope]) => scope)
  if (missing.length === 0) return
  throw new Fault(
    `Not granted: ${missing.join(', ')}`,
    'Add them under Permissions & Scopes in the developer console, then publish a new version of the app',
  )
}

export async function check(api: Api, options: Options, host: SourceHost): Promise<Check[]> {
  const checks = await checkApp(api)
  if (!checks[0]?.ok) return checks
  for (const chat of Object.keys(options.chats)) {
    checks.push(
      await attempt(`chat ${chat}`, () => pageOfMessages(api, { chat }, { page_size: 1 }).then(() => undefined)),
    )
  }
  for (const reference of [options.repository].flat()) {
    const names = async () => (await host.repositories(reference)).map(({ name }) => name).join(', ')
    checks.push(await attempt(`repository ${reference}`, names))
  }
  const positions = new Positions(host)
  if (await positions.get('listening', 'app')) checks.push(await attempt('first message', () => firstHeard(positions)))
  return checks
}

/** No request shows whether the app subscribes to events: only one that arrives does. */
async function firstHeard(positions: Positions): Promise<string> {
  const heard = await positions.get('heard', 'app')
  if (heard) return `It came at ${new Date(heard.at).toISOString()}`
  throw new Fault(
    'No message has come over the long connection yet',
    'Mention the bot while the service runs. If that changes nothing, choose the persistent connection under ' +
      'Events & Callbacks in the developer console, add im.message.receive_v1, and publish a new version',
  )
}
