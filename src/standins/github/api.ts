import { Hono } from 'hono'
import type { Accounts, Permissions } from './accounts.ts'
import { serveGraphql } from './graphql.ts'
import { renderRepository, renderUser } from './render.ts'
import { accountRoutes, appRoutes } from './routes-account.ts'
import { commitRoutes } from './routes-commits.ts'
import { issueRoutes } from './routes-issues.ts'
import { pullRoutes } from './routes-pulls.ts'
import { bearerOf, type Env, pageOf, type Routes } from './routing.ts'
import { ApiError, found, type World } from './world.ts'

const REPOSITORY = '/api/v3/repos/:owner/:repo'

/** By the path below a repository; the first that fits. */
const NEEDED: [RegExp, keyof Permissions][] = [
  [/^(issues|labels)/, 'issues'],
  [/^pulls/, 'pull_requests'],
  [/^actions/, 'actions'],
  [/check-runs/, 'checks'],
  [/\/status$/, 'statuses'],
  [/^(git|branches)/, 'contents'],
]

/** REST and GraphQL, at the paths that Enterprise Server uses. */
export function createApi(world: World, accounts: Accounts): Routes {
  const api = new Hono<Env>()
  api.onError((error) =>
    Response.json({ message: error.message }, { status: error instanceof ApiError ? error.status : 500 }),
  )
  api.notFound((c) => c.json({ message: 'Not Found' }, 404))
  api.route('/api/v3', appRoutes(world, accounts))

  api.use(async (c, next) => {
    const credential = accounts.credential(bearerOf(c))
    if (!credential) throw new ApiError(401, 'Bad credentials')
    c.set('credential', credential)
    await next()
  })
  api.post('/api/graphql', (c) => serveGraphql(world, c))
  api.route('/api/v3', accountRoutes(world))

  api.use(`${REPOSITORY}/*`, async (c, next) => {
    const { credential } = c.var
    const repository = found(world.findRepository(`${c.req.param('owner')}/${c.req.param('repo')}`))
    if (credential.installedOn && credential.installedOn !== repository.owner) throw new ApiError(404, 'Not Found')
    const path = c.req.path.split('/').slice(6).join('/')
    const needed = NEEDED.find(([pattern]) => pattern.test(path))?.[1]
    if (needed && !accounts.permits(credential, needed, c.req.method === 'GET' ? 'read' : 'write')) {
      const holder = credential.installedOn ? 'integration' : 'personal access token'
      throw new ApiError(403, `Resource not accessible by ${holder}`)
    }
    if (/^(git|collaborators)/.test(path) && !repository.writers.has(credential.user)) {
      throw new ApiError(403, 'Must have push access to the repository')
    }
    c.set('repository', repository)
    await next()
  })
  api.get(REPOSITORY, (c) => c.json(renderRepository(c.var.repository, c.var.credential.user)))
  api.get(`${REPOSITORY}/collaborators`, (c) => {
    const people = [...c.var.repository.writers].filter((user) => user.type === 'User')
    const role = { role_name: 'write', permissions: { admin: false, pull: true, push: true } }
    return c.json(pageOf(c, people).map((user) => ({ ...renderUser(world, user), ...role })))
  })
  for (const routes of [issueRoutes(), pullRoutes(), commitRoutes()]) api.route(REPOSITORY, routes)
  return api
}
