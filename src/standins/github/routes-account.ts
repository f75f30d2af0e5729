import { Hono } from 'hono'
import type { Accounts } from './accounts.ts'
import type { Conversation } from './conversation.ts'
import { renderApp } from './render-ci.ts'
import { apiUrlOf, links, renderIssue, renderProfile, renderRepository, renderUser, time } from './render.ts'
import { bearerOf, type Call, type Env, numberIn, pageOf, type Routes } from './routing.ts'
import { ApiError, found, type User, type World } from './world.ts'

/** What an App asks with its own key. An installation's id is its account's. */
export function appRoutes(world: World, accounts: Accounts): Routes {
  const routes = new Hono<Env>()
  routes.get('/app', (c) => {
    const app = accounts.app(bearerOf(c))
    return c.json(renderApp(renderUser(world, app.user), world.url, app.id, app.slug))
  })
  routes.get('/app/installations', (c) => {
    const app = accounts.app(bearerOf(c))
    return c.json(
      pageOf(c, app.owners).map((owner) => ({
        ...links(world.url, 'access_tokens html repositories'),
        id: owner.id,
        target_id: owner.id,
        target_type: 'Organization',
        account: {
          ...renderUser(world, owner),
          name: owner.login,
          slug: owner.login,
          created_at: null,
          updated_at: null,
        },
        app_id: app.id,
        app_slug: app.slug,
        permissions: app.permissions,
        repository_selection: 'all',
        events: [],
        single_file_name: null,
        suspended_by: null,
        suspended_at: null,
        created_at: time(0),
        updated_at: time(0),
      })),
    )
  })
  routes.post('/app/installations/:id/access_tokens', (c) => {
    const app = accounts.app(bearerOf(c))
    const owner = found(app.owners.find(({ id }) => id === numberIn(c, 'id')))
    const { token, expiresAt } = accounts.installationToken(app, owner)
    return c.json({ token, expires_at: time(expiresAt), permissions: app.permissions }, 201)
  })
  return routes
}

export function accountRoutes(world: World): Routes {
  const routes = new Hono<Env>()
  const repositories = (c: Call, keep: (repository: World['repositories'][number]) => boolean) =>
    pageOf(c, world.repositories.filter(keep)).map((repository) => renderRepository(repository, c.var.credential.user))

  routes.get('/user', (c) => {
    const { user, installedOn, permissions } = c.var.credential
    if (installedOn) throw new ApiError(403, 'Resource not accessible by integration')
    if (!permissions) c.header('x-oauth-scopes', 'repo, workflow')
    return c.json(renderProfile(world, user))
  })
  routes.get('/users/:login', (c) => c.json(renderProfile(world, found(world.findUser(c.req.param('login'))))))
  routes.get('/user/repos', (c) => c.json(repositories(c, ({ writers }) => writers.has(c.var.credential.user))))
  routes.get('/installation/repositories', (c) => {
    const page = repositories(c, ({ owner }) => owner === c.var.credential.installedOn)
    return c.json({ total_count: page.length, repositories: page })
  })
  routes.get('/search/issues', (c) => {
    const terms = (c.req.query('q') ?? '').toLowerCase().split(/\s+/)
    const words = terms.filter((term) => !term.includes(':'))
    const hits = world.repositories
      .filter(({ name }) => terms.includes(`repo:${name.toLowerCase()}`))
      .flatMap((repository) => (terms.includes('is:pr') ? repository.pullRequests : repository.issues))
      .filter(({ title, body }) => words.every((word) => `${title} ${body}`.toLowerCase().includes(word)))
    const items = pageOf(c, hits).map((issue) => ({ ...renderIssue(issue), body: issue.body, score: 1 }))
    return c.json({ total_count: hits.length, incomplete_results: false, search_type: 'lexical', items })
  })
  routes.get('/notifications', (c) => {
    const { user, permissions } = c.var.credential
    if (permissions) throw new ApiError(403, 'Resource not accessible by personal access token')
    const threads = world.repositories
      .flatMap((repository) => repository.conversations)
      .filter((conversation) => mentions(conversation, user))
      .sort((a, b) => b.updatedAt - a.updatedAt)
    const modified = new Date(threads[0]?.updatedAt ?? 0).toUTCString()
    c.header('x-poll-interval', '60')
    c.header('last-modified', modified)
    if (c.req.header('if-modified-since') === modified) return c.body(null, 304)
    return c.json(pageOf(c, threads).map(renderNotification))
  })
  return routes
}

function mentions(conversation: Conversation, user: User): boolean {
  return [conversation, ...conversation.comments].some(
    (text) => text.user !== user && text.body.includes(`@${user.login}`),
  )
}

function renderNotification({ id, repository, kind, number, title, updatedAt }: Conversation) {
  const url = `${apiUrlOf(repository)}/${kind === 'issues' ? 'issues' : 'pulls'}/${number}`
  return {
    id: String(id),
    unread: true,
    reason: 'mention',
    updated_at: time(updatedAt),
    last_read_at: null,
    subject: { title, url, latest_comment_url: url, type: kind === 'issues' ? 'Issue' : 'PullRequest' },
    repository: renderRepository(repository),
    url,
    subscription_url: url,
  }
}
