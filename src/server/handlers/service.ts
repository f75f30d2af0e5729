import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { Registry } from 'prom-client'
import { wholeConfigSchema } from '../../operation/config-schema.ts'
import { openApi } from '../../api/openapi.ts'
import { VERSION } from '../../support/version.ts'
import type { Access } from '../access.ts'
import type { ChangeFeed } from '../change-feed.ts'
import type { Handlers, Served } from '../handler.ts'

export function serviceHandlers(served: Served, access: Access, feed: ChangeFeed) {
  let metrics: Promise<Registry> | undefined
  return {
    'GET /healthz': () => ({ ok: true }),

    'POST /api/sign-in'({ body, http: { env } }) {
      env.outgoing.setHeader('set-cookie', access.signIn(body.token, env.incoming.headers))
      return { ok: true }
    },

    'POST /api/sign-out'({ http: { env } }) {
      env.outgoing.setHeader('set-cookie', access.signOut(env.incoming.headers))
      return { ok: true }
    },

    'POST /api/pause': () => served.engine.pause().then(() => ({ paused: true })),
    'POST /api/resume': () => served.engine.unpause().then(() => ({ paused: false })),

    'GET /api/events'({ http }) {
      feed.add(http.env.outgoing)
      return RESPONSE_ALREADY_SENT
    },

    'GET /api/openapi.json': () => openApi(VERSION),
    'GET /api/config.schema.json': wholeConfigSchema,

    async 'GET /metrics'({ http }) {
      const registry = await (metrics ??= import('../metrics.ts').then(({ createMetrics }) => createMetrics(served)))
      return http.body(await registry.metrics(), 200, { 'content-type': registry.contentType })
    },
  } satisfies Partial<Handlers>
}
