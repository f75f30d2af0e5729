import { Fault } from '../../domain/problem.ts'
import { fetchSelf } from './account.ts'
import { Api } from './api/client.ts'
import { lacking, missingPermissions } from './check.ts'
import { type Options, optionsSchema } from './options.ts'
import { Repositories } from './repositories.ts'

export interface Access {
  /** Whose token it is, or `slug[bot]` for an App. */
  login: string
  /** As the configuration should spell them. */
  repository: string
  apiUrl: string
}

interface Answers {
  /** A token, or with `app` its private key. */
  secret: string
  app?: Options['app']
  /** A name, `owner/*` or a URL. */
  repository: string
  apiUrl?: string
}

/** Tries a credential on a repository, changing nothing. Throws a `Fault` for what is wrong. */
export async function verifyAccess({ secret, app, apiUrl, ...answers }: Answers): Promise<Access> {
  const parsed = optionsSchema.safeParse({ repositories: [answers.repository], apiUrl, app })
  if (!parsed.success) {
    throw new Fault('The repository or the API address is not well formed', parsed.error.issues[0]?.message ?? '')
  }
  const options = parsed.data
  const [repository = ''] = options.repositories
  const api = new Api(options, { secret: () => secret.trim(), conceal: () => {} })
  const { login } = await fetchSelf(options, api)
  const [first] = await new Repositories(options, api).names()
  if (!first) throw new Fault(`${repository} matches no repository`, `Give ${login} access to them`)
  const missing = await missingPermissions(api, first, app !== undefined)
  if (missing.length > 0) throw lacking(first, missing)
  return { login, repository, apiUrl: options.apiUrl }
}
