import type { HttpBindings } from '@hono/node-server'
import { Hono } from 'hono'
import { type Route, routes } from '../api/routes.ts'
import type { RouteName } from '../api/types.ts'
import { Refusal } from '../domain/problem.ts'
import { packageFile } from '../support/package-files.ts'
import type { Access } from './access.ts'
import { sendError, sendJson } from './answers.ts'
import type { ChangeFeed } from './change-feed.ts'
import type { Handlers, Http, Served } from './handler.ts'
import { policyHandlers } from './handlers/policy.ts'
import { replayHandlers } from './handlers/replay.ts'
import { searchHandlers } from './handlers/search.ts'
import { serviceHandlers } from './handlers/service.ts'
import { settingsHandlers } from './handlers/settings.ts'
import { sourceHandlers } from './handlers/sources.ts'
import { statsHandlers } from './handlers/stats.ts'
import { statusHandlers } from './handlers/status.ts'
import { threadHandlers } from './handlers/threads.ts'
import { ticketHandlers } from './handlers/tickets.ts'
import { panel } from './panel.ts'
import { checked, readJson } from './request.ts'

type AnyHandler = (call: { params: unknown; query: unknown; body: unknown; http: Http }) => unknown

export function createRouter(served: Served, access: Access, feed: ChangeFeed) {
  const handlers: Handlers = {
    ...serviceHandlers(served, access, feed),
    ...statusHandlers(served),
    ...statsHandlers(served),
    ...sourceHandlers(served),
    ...threadHandlers(served),
    ...ticketHandlers(served),
    ...searchHandlers(served),
    ...policyHandlers(served),
    ...replayHandlers(served),
    ...settingsHandlers(served),
  }

  async function answer(route: Route, handler: AnyHandler, http: Http): Promise<Response> {
    const { incoming, outgoing } = http.env
    if (route.access !== 'signature') access.checkSite(incoming.headers)
    if (!route.access) access.checkToken(incoming.headers)
    if (incoming.url?.includes('%00')) throw new Refusal('invalid', 'The address holds a null character')
    const query = route.query && checked(route.query, http.req.query(), 'query')
    const body = route.body && !route.sourceReadsBody && checked(route.body, await readJson(incoming), 'body')
    const result = await handler({ params: http.req.param(), query, body, http })
    return result instanceof Response ? result : sendJson(outgoing, route.status ?? 200, route.answer.parse(result))
  }

  const app = new Hono<{ Bindings: HttpBindings }>()
  for (const [name, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = name.split(' ')
    const handler = handlers[name as RouteName] as AnyHandler
    app.on(method, path.replace(/\{(\w+)\}/g, ':$1'), (http) => answer(route, handler, http))
  }
  const panelFiles = panel(packageFile('dist/panel'))
  // Not middleware, so that a request for a route runs one function and no chain.
  app.notFound((http) => {
    const { method, path } = http.req
    access.checkSite(http.env.incoming.headers)
    if (path.startsWith('/api/')) access.checkToken(http.env.incoming.headers)
    else if (method === 'GET' || method === 'HEAD') return panelFiles(http)
    throw new Refusal('not_found', `There is no route ${method} ${path}. /api/openapi.json lists them`)
  })
  app.onError((error, http) => sendError(served, http.env.outgoing, error))
  return app
}
