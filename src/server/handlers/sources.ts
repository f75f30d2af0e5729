import { isListed } from '../../domain/policy.ts'
import { Refusal } from '../../domain/problem.ts'
import type { Source } from '../../sources/contract.ts'
import { problemKey } from '../../sources/host/source-host.ts'
import { listProblems } from '../../store/queries/problems.ts'
import { latestRefused } from '../../store/reads/decisions.ts'
import { mapPage } from '../../store/reads/paging.ts'
import { listFiltered } from '../../store/reads/threads.ts'
import type { Handlers, Served } from '../handler.ts'
import { atMost, readBody, readJson } from '../request.ts'
import { filteredView } from '../views.ts'

const MAX_WEBHOOK_BYTES = 5 * 2 ** 20
const MAX_WEBHOOKS = 256
/** A body is held in memory before its signature can be checked, so few at a time may be longer than this. */
const USUAL_WEBHOOK_BYTES = 2 ** 18
const MAX_LONG_WEBHOOKS = 8
const MAX_EVENTS = 4096
const RECENT_REFUSALS = 200

export function sourceHandlers({ config, sources, store: { db }, engine }: Served) {
  // Anyone can send a webhook, so those have a limit of their own and cannot crowd out events.
  const webhooks = atMost(MAX_WEBHOOKS, 'webhooks')
  const longWebhooks = atMost(MAX_LONG_WEBHOOKS, 'long webhooks')
  const events = atMost(MAX_EVENTS, 'events')

  function entryOf(name: string) {
    if (Object.hasOwn(config().sources, name)) return config().sources[name]
    throw new Refusal('not_found', `There is no Source ${name}`)
  }

  /** One that is enabled but broken answers 503, so that its sender tries again. */
  function running(name: string): Source {
    if (!entryOf(name)?.enabled) throw new Refusal('not_found', `The Source ${name} is disabled`)
    return sources.require(name)
  }

  return {
    'POST /api/sources/{source}/events': ({ params, http }) =>
      events(async () => {
        const source = running(params.source)
        if (!source.submit) throw new Refusal('invalid', `${params.source} is not an inbox, so it takes no events here`)
        return source.submit(await readJson(http.env.incoming))
      }),

    'POST /hooks/{source}': ({ params, http }) =>
      webhooks(async () => {
        const source = running(params.source)
        if (!source.webhook) throw new Refusal('not_found', `${params.source} takes no webhooks`)
        const read = () => readBody(http.env.incoming, MAX_WEBHOOK_BYTES)
        const usual = Number(http.req.header('content-length')) <= USUAL_WEBHOOK_BYTES
        const body = await (usual ? read() : longWebhooks(read))
        return source.webhook(new Request(http.req.url, { method: 'POST', headers: http.req.header(), body }))
      }),

    async 'GET /api/sources'() {
      const { policy } = await engine.controls()
      const all = await listProblems(db)
      const items = Object.entries(config().sources).map(([name, { kind, enabled }]) => {
        const problems = all.filter(({ key }) => key.startsWith(problemKey(name, '')))
        return {
          name,
          kind,
          enabled,
          problems,
          healthy: problems.length === 0,
          takesEvents: sources.get(name)?.submit !== undefined,
          takesWebhooks: sources.get(name)?.webhook !== undefined,
          allowed: new Set(policy.sources[name]?.allowed.map(({ id }) => id)).size,
        }
      })
      return { items, next: null }
    },

    async 'GET /api/sources/{source}/filtered'({ params, query }) {
      entryOf(params.source)
      return mapPage(await listFiltered(db, params.source, query), filteredView)
    },

    async 'GET /api/refused'() {
      const { policy } = await engine.controls()
      const refused = (await latestRefused(db, RECENT_REFUSALS)).filter(
        ({ source, actor, reception }) => !isListed(policy, source, actor, reception.place),
      )
      const bySender = Map.groupBy(refused, ({ source, actor }) => `${source} ${'id' in actor ? actor.id : ''}`)
      const items = [...bySender.values()].flatMap(([latest, ...earlier]) => {
        if (!latest || latest.actor.type === 'none') return []
        const listedAs = sources.get(latest.source)?.listedAs?.(latest.actor) ?? latest.actor.id
        return { ...latest, listedAs, times: earlier.length + 1, triggerId: latest.id }
      })
      return { items, next: null }
    },
  } satisfies Partial<Handlers>
}
