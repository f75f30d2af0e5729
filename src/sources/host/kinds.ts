import { type ConfigIssue, parseSettings } from '../../config/issues.ts'
import type { Config } from '../../config/schema.ts'
import { Fault, messageOf } from '../../domain/problem.ts'
import type { SourceKind } from '../contract.ts'

type Entry = Config['sources'][string]

/** A kind is loaded only when an instance uses it. */
const BUILT_IN = new Map<string, () => Promise<{ default: SourceKind }>>([
  ['inbox', () => import('../inbox/source.ts')],
  ['github', () => import('../github/source.ts')],
  ['feishu', () => import('../feishu/source.ts')],
  ['schedule', () => import('../schedule/source.ts')],
])

export const BUILT_IN_KINDS = [...BUILT_IN.keys()]

/** Any other `kind` names an npm package or a module, found from the configuration file's folder. */
export async function loadKind(kind: string, configFile: string): Promise<SourceKind> {
  const builtIn = BUILT_IN.get(kind)
  if (builtIn) return (await builtIn()).default
  const fix = `Write one of ${BUILT_IN_KINDS.join(', ')}; or a module beside ${configFile}, or a package installed there, whose default export is defineSource({…})`
  let plugin: Partial<SourceKind> | undefined
  try {
    const { importPlugin } = await import('./plugins.ts')
    plugin = (await importPlugin(kind, configFile)).default as typeof plugin
  } catch (error) {
    throw new Fault(`The kind "${kind}" cannot be loaded (${messageOf(error).split('\n', 1)[0]})`, fix, {
      cause: error,
    })
  }
  if (typeof plugin?.create !== 'function' || !plugin.options) throw new Fault(`"${kind}" is not a Source kind`, fix)
  return plugin as SourceKind
}

export function parseOptions(kind: SourceKind, name: string, { kind: _, enabled, ...options }: Entry) {
  return parseSettings(kind.options, options, ['sources', name])
}

/** A mistake in a built-in kind's options is one in the file. A plugin that fails is shown, and stops nothing else. */
export async function checkSourceOptions(config: Config): Promise<ConfigIssue[]> {
  const issues: ConfigIssue[] = []
  for (const [name, entry] of Object.entries(config.sources)) {
    if (!entry.enabled || !BUILT_IN.has(entry.kind)) continue
    const parsed = parseOptions(await loadKind(entry.kind, config.file), name, entry)
    if ('issues' in parsed) issues.push(...parsed.issues)
  }
  return issues
}
