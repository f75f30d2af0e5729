import { mkdtempDisposable, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ConfigFile } from '../../config/config-file.ts'
import { type Access, verifyAccess } from '../../sources/github/init.ts'
import { optionsSchema } from '../../sources/github/options.ts'
import { idleSources } from '../doctor/idle-sources.ts'
import { checkLists } from '../doctor/sources.ts'
import { askText, askUntilWorking, askYesNo, explain } from './dialogue.ts'
import type { Draft, Entry } from './draft.ts'
import { originUrl } from '../git.ts'

const VARIABLE = 'GITHUB_TOKEN'
const PUBLIC_SITE = 'https://github.com'
const { shape } = optionsSchema

interface Answers {
  repository: string
  token: string
}

/** Answers with what to try once the service runs. */
export async function askForGitHub(draft: Draft): Promise<string> {
  const remote = (await originUrl()) ?? ''
  // Any other remote may not be GitHub at all, and must not be sent the token for a press of Enter.
  const origin = remote.includes('github.com') && siteOf(remote) === PUBLIC_SITE ? remote : undefined
  let access: Access | undefined
  const answers = await askUntilWorking(
    'Trying the token on the repository',
    (last?: Answers) => askForAccess(draft, last?.repository ?? origin, last !== undefined),
    async ({ repository, token }) => {
      access = await verifyAccess({ repository, token, apiUrl: apiUrlOf(repository) })
      return `${access.login} can work in ${access.repository}`
    },
  )
  const repository = shape.repositories.element.parse(answers.repository)
  const entry: Entry = {
    kind: 'github',
    repositories: [repository],
    tokenEnv: VARIABLE,
    apiUrl: apiUrlOf(answers.repository),
  }

  const login = access?.login
  const isYours = await askYesNo(
    `Is ${login ?? "the token's account"} your own account, and not one made for the agent?`,
    false,
  )
  const handle = isYours
    ? await askText('A mention would reach you. What word calls the agent?', '/agent', { schema: shape.handle })
    : undefined
  draft.sources.github = { ...entry, handle }
  draft.lists.github = await askUntilWorking(
    'Looking them up',
    (last?: { allowed: string[] }) => askForPeople(last?.allowed.join(', ') ?? (isYours ? login : undefined)),
    (lists) => lookUp(entry, answers.token, lists),
  )
  const mention = shape.handle.parse(handle) ?? `@${login ?? 'AGENT'}`
  return `Comment "${mention} fix this" on an issue of ${repository}`
}

async function askForAccess(draft: Draft, suggestion: string | undefined, again: boolean): Promise<Answers> {
  const repository = await askText('The GitHub repository: OWNER/NAME, OWNER/* or its URL', suggestion, {
    schema: shape.repositories.element,
  })
  explain(
    'The agent writes as the account whose token you give, which needs the Write role there.',
    `Make one at ${siteOf(repository)}/settings/tokens/new?scopes=repo&description=dsh-superagent`,
  )
  return { repository, token: await draft.secret(VARIABLE, 'GitHub token', { again }) }
}

async function askForPeople(suggestion?: string): Promise<{ allowed: string[]; sync?: string }> {
  const names = await askText('Who may ask for work? Logins, or nothing for all who can push', suggestion, {
    optional: true,
  })
  const allowed = names.match(/[^\s,，@]+/g) ?? []
  return allowed.length > 0 ? { allowed } : { allowed, sync: 'writers' }
}

async function lookUp(entry: Entry, token: string, lists: { allowed: string[]; sync?: string }): Promise<string> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'superagent-init-'))
  const file = join(folder.path, 'superagent.yaml')
  await writeFile(file, JSON.stringify({ sources: { github: entry } }))
  await using idle = await idleSources(await ConfigFile.open(file, { env: { [VARIABLE]: token } }))
  return `Allowed: ${await checkLists(idle.require('github'), 'github', { ...lists, bots: [], admission: {} })}`
}

function siteOf(repository: string): string {
  const [, scheme = 'https', host] =
    /^(?:(https?):\/\/(?:[^/@]+@)?|(?:ssh:\/\/)?git@)([^/:]+(?::\d+(?=\/))?)/.exec(repository) ?? []
  return host ? `${scheme}://${host.replace(/^www\./, '')}` : PUBLIC_SITE
}

/** A repository on any other site is on an Enterprise Server. */
function apiUrlOf(repository: string): string | undefined {
  const site = siteOf(repository)
  return site === PUBLIC_SITE ? undefined : `${site}/api/v3`
}
