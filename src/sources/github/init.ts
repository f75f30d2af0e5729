import { Fault } from '../../domain/problem.ts'
import { fetchSelf } from './account.ts'
import { Api } from './api/client.ts'
import { lacking, missingPermissions } from './check.ts'
import { optionsSchema } from './options.ts'
import { Repositories } from './repositories.ts'

export interface Access {
  /** Whose token it is. */
  login: string
  /** As the configuration should spell them. */
  repository: string
  apiUrl: string
}

/** Tries a token on a repository (a name, `owner/*` or a URL), changing nothing. Throws a `Fault` for what is wrong. */
export async function verifyAccess(answers: { token: string; repository: string; apiUrl?: string }): Promise<Access> {
  const parsed = optionsSchema.safeParse({ repositories: [answers.repository], apiUrl: answers.apiUrl })
  if (!parsed.success) {
    throw new Fault('The repository or the API address is not well formed', parsed.error.issues[0]?.message ?? '')
  }
  const options = parsed.data
  const [repository = ''] = options.repositories
  const api = new Api(options, { secret: () => answers.token.trim(), conceal: () => {} })
  const { login } = await fetchSelf(options, api)
  const [first] = await new Repositories(options, api).names()
  if (!first) throw new Fault(`${repository} matches no repository`, `Give ${login} access to them`)
  const missing = await missingPermissions(api, first, false)
  if (missing.length > 0) throw lacking(first, missing)
  return { login, repository, apiUrl: options.apiUrl }
}
