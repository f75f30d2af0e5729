import { multiselect, select } from '@clack/prompts'
import { Fault } from '../../domain/problem.ts'
import { type Credentials, type FirstMessage, listChats, verifyApp, waitForMessage } from '../../sources/feishu/init.ts'
import { options } from '../../sources/feishu/options.ts'
import { inert } from '../terminal/text.ts'
import { answered, askText, askUntilWorking, askYesNo, explain, passed, tried } from './dialogue.ts'
import type { Draft } from './draft.ts'

const VARIABLE = 'FEISHU_APP_SECRET'
const WAIT_MINUTES = 5

/** Answers with what to try once the service runs. */
export async function askForFeishu(draft: Draft): Promise<string> {
  explain('In the developer console, create a custom app, add the Bot feature, and open Credentials & Basic Info.')
  const credentials = await askUntilWorking(
    'Trying the app',
    (last?: Credentials) => askForApp(draft, last),
    async (given) => {
      const checks = await verifyApp(given)
      passed(checks)
      return `The bot ${checks[0]?.detail} has the scopes that it needs`
    },
  )
  const first = await hearFirstMessage(credentials)
  const chats = await askForChats(credentials, first)
  const trusted = first && (await askYesNo(`May ${first.sender.name}, who wrote that, ask for work?`))

  const { appId, domain } = credentials
  const repository = Object.keys(draft.sources)[0]
  const listening = Object.fromEntries(chats.map((id) => [id, 'mentions']))
  draft.sources.feishu = { kind: 'feishu', appId, appSecretEnv: VARIABLE, domain, repository, chats: listening }
  draft.lists.feishu = { allowed: trusted ? [first.sender.id] : [] }
  return trusted ? 'Mention the bot in Feishu, or write to it' : 'Write to the bot, then allow yourself in the panel'
}

async function askForApp(draft: Draft, last?: Credentials): Promise<Credentials> {
  const where = await answered(
    select({
      message: 'Where is the app?',
      initialValue: last && (URL.canParse(last.domain) ? 'other' : last.domain),
      options: [
        { value: 'feishu', label: 'Feishu', hint: 'open.feishu.cn' },
        { value: 'lark', label: 'Lark', hint: 'open.larksuite.com' },
        { value: 'other', label: 'A private deployment' },
      ],
    }),
  )
  const domain =
    where === 'other' ? await askText('Its address', last?.domain, { schema: options.shape.domain }) : where
  const appId = await askText('App ID', last?.appId, { schema: options.shape.appId })
  return { domain, appId, appSecret: await draft.secret(VARIABLE, 'App Secret', { again: last !== undefined }) }
}

/** Only a message that arrives shows that the app subscribes to events. It also gives the sender's id. */
async function hearFirstMessage(credentials: Credentials): Promise<FirstMessage | undefined> {
  let first: FirstMessage | undefined
  explain(
    'The console accepts the next steps only while a connection is open, so do them during the wait:',
    '1. Under Events & Callbacks, choose the persistent connection.',
    '2. Add the events im.message.receive_v1 and im.message.recalled_v1.',
    '3. Publish a version of the app.',
    '4. Write to the bot, or add it to a group and mention it.',
  )
  while (!first && (await askYesNo('Connect, and wait for a message?'))) {
    await tried('Waiting for a message to the bot', async () => {
      first = await waitForMessage(credentials, AbortSignal.timeout(WAIT_MINUTES * 60_000))
      if (first) return `Heard from ${first.sender.name}`
      throw new Fault(`No message came in ${WAIT_MINUTES} minutes`, 'Check each of the steps above')
    })
  }
  return first
}

async function askForChats(credentials: Credentials, first?: FirstMessage): Promise<string[]> {
  const heardIn = first && !first.chat.direct ? [first.chat.id] : []
  const groups = await listChats(credentials).catch(() => [])
  if (groups.length === 0) return heardIn
  return answered(
    multiselect({
      message: 'In which groups does it answer mentions? Direct messages always reach it',
      options: groups.map(({ id, name }) => ({ value: id, label: inert(name) })),
      initialValues: heardIn,
      required: false,
    }),
  )
}
