import { createPrivateKey } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { mkdtempDisposable, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as clack from '@clack/prompts'
import { z } from 'zod'
import { ConfigFile } from '../../config/config-file.ts'
import { type Access, verifyAccess } from '../../sources/github/init.ts'
import { optionsSchema } from '../../sources/github/options.ts'
import { expandHome } from '../../support/home.ts'
import { idleSources } from '../doctor/idle-sources.ts'
import { checkLists } from '../doctor/sources.ts'
import { answered, askText, askUntilWorking, askYesNo, explain } from './dialogue.ts'
import type { Draft, Entry } from './draft.ts'
import { originUrl } from '../git.ts'

const TOKEN = 'GITHUB_TOKEN'
const APP_KEY = 'GITHUB_APP_KEY'
const PUBLIC_SITE = 'https://github.com'
const { shape } = optionsSchema

interface Answers {
  repository: string
  secret: string
  app?: { id: string; privateKeyEnv: string }
}

/** From a file's path to its key on one line, as `.env` holds it. */
const keyFile = z.string().transform((path, context) => {
  try {
    const pem = readFileSync(expandHome(path), 'utf8')
    createPrivateKey(pem)
    return pem.trim().replace(/\r?\n/g, '\\n')
  } catch {
    context.addIssue('No private key can be read from that file')
    return z.NEVER
  }
})

/** Answers with what to try once the service runs. */
export async function askForGitHub(draft: Draft): Promise<string> {
  const remote = (await originUrl()) ?? ''
  // Any other remote may not be GitHub at all, and must not be sent the token for a press of Enter.
  const origin = remote.includes('github.com') && siteOf(remote) === PUBLIC_SITE ? remote : undefined
  let access: Access | undefined
  const answers = await askUntilWorking(
    'Trying it on the repository',
    (last?: Answers) => askForAccess(draft, origin, last),
    async (tried) => {
      access = await verifyAccess({ ...tried, apiUrl: apiUrlOf(tried.repository) })
      return `${access.login} can work in ${access.repository}`
    },
  )
  const repository = shape.repositories.element.parse(answers.repository)
  const entry: Entry = {
    kind: 'github',
    repositories: [repository],
    ...(answers.app ? { app: answers.app } : { tokenEnv: TOKEN }),
    apiUrl: apiUrlOf(answers.repository),
  }

  const login = access?.login.replace(/\[bot\]$/, '')
  const isYours =
    !answers.app &&
    (await askYesNo(`Is ${login ?? "the token's account"} your own account, and not one made for the agent?`, false))
  const handle = isYours
    ? await askText('A mention would reach you. What word calls the agent?', '/agent', { schema: shape.handle })
    : undefined
  draft.sources.github = { ...entry, handle }
  draft.lists.github = await askUntilWorking(
    'Looking them up',
    (last?: { allowed: string[] }) => askForPeople(last?.allowed.join(', ') ?? (isYours ? login : undefined)),
    (lists) => lookUp(entry, answers.secret, lists),
  )
  const mention = shape.handle.parse(handle) ?? `@${login ?? 'AGENT'}`
  return `Comment "${mention} fix this" on an issue of ${repository}`
}

async function askForAccess(draft: Draft, origin: string | undefined, last?: Answers): Promise<Answers> {
  const repository = await askText(
    'The GitHub repository: OWNER/NAME, OWNER/* or its URL',
    last?.repository ?? origin,
    {
      schema: shape.repositories.element,
    },
  )
  const options = [
    { value: false, label: "An account's token", hint: 'the quickest' },
    { value: true, label: 'A GitHub App' },
  ]
  const isApp = await answered(
    clack.select({ message: 'How does the agent sign in?', options, initialValue: Boolean(last?.app) }),
  )
  delete draft.secrets[isApp ? TOKEN : APP_KEY]
  if (isApp) return { repository, ...(await askForApp(draft, siteOf(repository), last?.app?.id)) }
  explain(
    'The agent writes as the account whose token you give, which needs the Write role there.',
    `Make one at ${siteOf(repository)}/settings/tokens/new?scopes=repo&description=dsh-superagent`,
  )
  return { repository, secret: await draft.secret(TOKEN, 'GitHub token', { again: last !== undefined }) }
}

async function askForApp(draft: Draft, site: string, lastId?: string): Promise<Omit<Answers, 'repository'>> {
  explain(
    `Make one at ${site}/settings/apps/new, generate its private key, and install it on the repository.`,
    'It needs to write Contents, Issues and Pull requests, and to read Actions, Checks and Commit statuses.',
  )
  const id = await askText("The App's ID", lastId)
  const secret = keyFile.parse(await askText("The path of its private key's .pem file", undefined, { schema: keyFile }))
  if (process.env[APP_KEY]) explain(`The environment comes before .env: unset ${APP_KEY} before you start.`)
  draft.secrets[APP_KEY] = secret
  return { secret, app: { id, privateKeyEnv: APP_KEY } }
}

async function askForPeople(suggestion?: string): Promise<{ allowed: string[]; sync?: string }> {
  const names = await askText('Who may ask for work? Logins, or nothing for all who can push', suggestion, {
    optional: true,
  })
  const allowed = names.match(/[^\s,，@]+/g) ?? []
  return allowed.length > 0 ? { allowed } : { allowed, sync: 'writers' }
}

async function lookUp(entry: Entry, secret: string, lists: { allowed: string[]; sync?: string }): Promise<string> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'superagent-init-'))
  const file = join(folder.path, 'superagent.yaml')
  await writeFile(file, JSON.stringify({ sources: { github: entry } }))
  await using idle = await idleSources(await ConfigFile.open(file, { env: { [entry.app ? APP_KEY : TOKEN]: secret } }))
  return `Allowed: ${await checkLists(idle.require('github'), 'github', { ...lists, bots: [], admission: {} })}`
}

function siteOf(repository: string): string {
  const [, scheme = 'https', host] =
    /^(?:(https?):\/\/(?:[^/@]+@)?|(?:ssh:\/\/)?git@)([^/:]+(?::\d+(?=\/))?)/.exec(repository) ?? []
  return host ? `${scheme}://${host.replace(/^www\./, '')}` : PUBLIC_SITE
}

/** A repository on any other site is on an Enterprise Server, or on Enterprise Cloud with data residency. */
function apiUrlOf(repository: string): string | undefined {
  const site = siteOf(repository)
  if (site.endsWith('.ghe.com')) return site.replace('//', '//api.')
  return site === PUBLIC_SITE ? undefined : `${site}/api/v3`
}
