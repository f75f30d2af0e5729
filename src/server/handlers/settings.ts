import { isDeepStrictEqual } from 'node:util'
import type { Settings } from '../../api/types.ts'
import { type Edit, revisionOf, saveEdit } from '../../config/edit.ts'
import { jsonSchemaOf } from '../../config/json-schema.ts'
import type { Config } from '../../config/schema.ts'
import type { TicketId } from '../../domain/ids.ts'
import { Refusal } from '../../domain/problem.ts'
import { workerPrompt } from '../../executor/prompt.ts'
import { loadKind, parseOptions } from '../../sources/host/kinds.ts'
import { findTicket } from '../../store/queries/tickets.ts'
import { found, type Handlers, type Served } from '../handler.ts'

export function settingsHandlers({ config, configFile, store }: Served) {
  async function settings(): Promise<Settings> {
    const { file, policy, prompts, sources } = config()
    const revision = revisionOf(configFile)
    const described = Object.entries(sources).map(([name, entry]) => sourceSettings(file, name, entry))
    return { file, revision, policy, prompts, sources: await Promise.all(described) }
  }

  return {
    'GET /api/settings': settings,

    async 'PUT /api/settings'({ body: { revision, sources = {}, ...edit } }) {
      await saveEdit(configFile, revision, { ...edit, sources: harmlessChanges(await settings(), sources) })
      return settings()
    },

    async 'POST /api/prompts/preview'({ body: { prompts = config().prompts, ticket: id } }) {
      const { orchestratorBriefing } = await import('../../orchestrator/briefing.ts')
      const draft = { ...config(), prompts }
      const ticket = id === undefined ? undefined : found(await findTicket(store.db, id as TicketId), `Ticket ${id}`)
      return { worker: workerPrompt(draft, ticket), orchestrator: orchestratorBriefing(draft).system }
    },
  } satisfies Partial<Handlers>
}

async function sourceSettings(file: string, name: string, entry: Config['sources'][string]) {
  // Loading a plugin runs its code, which a disabled entry must not. One that fails to load is shown as a Problem.
  const kind = entry.enabled ? await loadKind(entry.kind, file).catch(() => undefined) : undefined
  const editable = kind?.editable ?? []
  const parsed = kind && parseOptions(kind, name, entry)
  const options = (parsed && 'data' in parsed ? parsed.data : entry) as Record<string, unknown>
  const properties = (editable.length > 0 && kind && jsonSchemaOf(kind.options).properties) || {}
  const pick = (values: Record<string, unknown>) =>
    Object.fromEntries(editable.map((key) => [key, values[key] ?? null]))
  return {
    name,
    kind: entry.kind,
    values: { enabled: entry.enabled, ...pick(options) },
    schema: { type: 'object', properties: { enabled: { type: 'boolean' }, ...pick(properties) } },
    fixed: Object.keys(entry).filter((key) => key !== 'enabled' && !editable.includes(key)),
  }
}

/** Whoever has the panel must not gain the machine or its secrets by it. Values sent back unchanged are left out. */
function harmlessChanges({ sources, file }: Settings, changes: NonNullable<Edit['sources']>): Edit['sources'] {
  const checked = Object.entries(changes).map(([name, change]) => {
    const { values } = found(
      sources.find((source) => source.name === name),
      `Source ${name}`,
    )
    const fixed = Object.keys(change).find((key) => !Object.hasOwn(values, key))
    if (fixed !== undefined) throw new Refusal('forbidden', `sources.${name}.${fixed} can be changed only in ${file}`)
    const changed = Object.entries(change).filter(([key, value]) => !isDeepStrictEqual(value, values[key]))
    return [name, Object.fromEntries(changed)]
  })
  return Object.fromEntries(checked)
}
