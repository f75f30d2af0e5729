import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { serveStatic } from '@hono/node-server/serve-static'
import { Fault, Refusal } from '../domain/problem.ts'
import type { Http } from './handler.ts'

/** Outside text can run no script and load nothing from another site. */
const CONTENT_POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ')

const HEADERS = {
  'content-security-policy': CONTENT_POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
}

/** The panel's files, which hold no data and need no token. Any other path is one of its views. */
export function panel(folder: string) {
  const index = join(folder, 'index.html')
  return async (http: Http): Promise<Response> => {
    if (!existsSync(index)) throw new Fault('The panel is not built', 'Run `npm run build` in the checkout')
    const asset = http.req.path.startsWith('/assets/')
    const file = (options: { root: string } | { path: string }) => serveStatic(options)(http, async () => {})
    const response = (await file({ root: folder })) ?? (asset ? undefined : await file({ path: index }))
    if (!response) throw new Refusal('not_found', `There is no file ${http.req.path}`)
    for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value)
    // An asset's name holds a hash of its content.
    response.headers.set('cache-control', asset ? 'public, max-age=31536000, immutable' : 'no-cache')
    return response
  }
}
