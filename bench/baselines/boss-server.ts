import { hash, timingSafeEqual } from 'node:crypto'
import { createServer, type RequestListener } from 'node:http'
import { parseArgs } from 'node:util'
import { getRequestListener, type HttpBindings } from '@hono/node-server'
import { verify } from '@octokit/webhooks-methods'
import { Hono } from 'hono'
import { PgBoss } from 'pg-boss'
import { sendJson } from '../../src/server/answers.ts'
import { readBody, readJson } from '../../src/server/request.ts'
import type { SourceEvent } from '../../src/sources/contract.ts'
import { eventOf } from '../../src/sources/inbox/events.ts'
import { listenLocally } from '../../src/support/local-server.ts'
import { printEffectStart } from '../harness/effect-start.ts'
import { TOKEN } from '../harness/load.ts'

// The service's HTTP front before pg-boss. An event is a job, and the job's completion stands for its Disposition.

const QUEUE = 'events'
const { values: options } = parseArgs({
  options: {
    url: { type: 'string' },
    notify: { type: 'boolean', default: false },
    grouped: { type: 'boolean' },
    timed: { type: 'boolean' },
  },
})

const boss = new PgBoss({
  connectionString: options.url,
  max: 10,
  useListenNotify: options.notify,
  schedule: false,
  supervise: false,
})
await boss.start()
await boss.createQueue(QUEUE, { notify: options.notify })

let handled = 0
// One worker keeps up, as the handler takes no time and a fetch takes all that is waiting.
const working = { batchSize: 1000, burstWhenBatchFull: true }
const worker = await boss.work<SourceEvent>(QUEUE, working, async (jobs) => {
  if (options.timed) for (const { data } of jobs) printEffectStart(data.threads[0].key)
  handled += jobs.length
})

/** Each answers whether the event was new. */
const send = async (id: string, data: SourceEvent) => (await boss.send(QUEUE, data, { id })) !== null

const waiting = new Map<string, { data: SourceEvent; stored: PromiseWithResolvers<boolean> }>()
let inserting: Promise<void> | undefined

/** What arrives during one `insert` shares the next, as the service's commands share a commit. */
async function sendGrouped(id: string, data: SourceEvent): Promise<boolean> {
  const twin = waiting.get(id)
  if (twin) return twin.stored.promise.then(() => false)
  const stored = Promise.withResolvers<boolean>()
  waiting.set(id, { data, stored })
  inserting ??= insertWaiting()
  return stored.promise
}

async function insertWaiting(): Promise<void> {
  while (waiting.size > 0) {
    await new Promise(setImmediate)
    const group = [...waiting]
    waiting.clear()
    const jobs = group.map(([id, { data }]) => ({ id, data }))
    const inserted = new Set(await boss.insert(QUEUE, jobs, { returnId: true }))
    for (const [id, { stored }] of group) stored.resolve(inserted.has(id))
  }
  inserting = undefined
}

const digestOf = (text: string) => hash('sha256', text, 'buffer')
const authorization = digestOf(`Bearer ${TOKEN}`)
const uuidOf = (id: string) => hash('sha256', id).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5')

const app = new Hono<{ Bindings: HttpBindings }>()
app.get('/handled', ({ env }) => sendJson(env.outgoing, 200, handled))
app.post('/api/sources/:source/events', async ({ env: { incoming, outgoing } }) => {
  if (!timingSafeEqual(digestOf(incoming.headers.authorization ?? ''), authorization))
    return sendJson(outgoing, 401, {})
  const event = eventOf(await readJson(incoming), Date.now(), [])
  const triggerId = uuidOf(event.id)
  const stored = await (options.grouped ? sendGrouped : send)(triggerId, event)
  // NOTIFY makes PostgreSQL's commits take turns, and a single process can do without it.
  if (stored && !options.notify) boss.notifyWorker(worker)
  return sendJson(outgoing, 202, { triggerId, status: stored ? 'stored' : 'duplicate' })
})
app.post('/hooks/:source', async ({ env: { incoming, outgoing }, req }) => {
  const body = (await readBody(incoming, Infinity)).toString()
  if (!(await verify(TOKEN, body, req.header('x-hub-signature-256') ?? ''))) return sendJson(outgoing, 401, {})
  await boss.send(QUEUE, JSON.parse(body), { id: req.header('x-github-delivery') })
  boss.notifyWorker(worker)
  return sendJson(outgoing, 202, {})
})
const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false }) as RequestListener
console.log(`listening on ${await listenLocally(createServer({ keepAliveTimeout: 0 }, listener))}`)
