import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { digest } from '../domain/ids.ts'
import { expandHome } from '../support/home.ts'
import type { ConfigIssue } from './issues.ts'
import { type Config, configSchema } from './schema.ts'
import { parseYamlFile } from './yaml-file.ts'

/** Checks that need more than the file's own schema: a Source kind's options. */
export type FurtherChecks = (config: Config) => Promise<ConfigIssue[]>

/** The sender of whatever comes through `ask` and the panel. */
export const OPERATOR = 'operator'

/** `file` is absolute. Throws a `ConfigError` that lists everything wrong. */
export async function parseConfig(file: string, text: string, check?: FurtherChecks): Promise<Config> {
  const { data, refuse } = parseYamlFile(file, text, configSchema)
  const config = withDefaults(file, data)
  refuse([...crossIssues(config), ...((await check?.(config)) ?? [])])
  return config
}

function withDefaults(file: string, settings: ReturnType<typeof configSchema.parse>): Config {
  const folder = dirname(file)
  const stateDir = settings.stateDir
    ? resolve(folder, expandHome(settings.stateDir))
    : // A folder for each configuration, so that two on one machine share nothing.
      join(envPaths('dsh-superagent', { suffix: '' }).data, `${basename(folder)}-${digest(file).slice(0, 8)}`)
  if (Object.keys(settings.sources).length > 0) return { ...settings, file, stateDir }

  const local = { allowed: [OPERATOR], bots: [], admission: {} }
  return {
    ...settings,
    file,
    stateDir,
    sources: { local: { kind: 'inbox', enabled: true, repository: enclosingRepository(folder) } },
    policy: { ...settings.policy, sources: { local, ...settings.policy.sources } },
  }
}

function enclosingRepository(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder
  return dirname(folder) === folder ? undefined : enclosingRepository(dirname(folder))
}

function crossIssues({ sources, policy }: Config): ConfigIssue[] {
  const unknown = Object.keys(policy.sources).filter((name) => !Object.hasOwn(sources, name))
  const ids = policy.rules.map((rule) => rule.id)
  return [
    ...unknown.map((name) => ({
      path: ['policy', 'sources', name],
      message: `No Source has this name. Write one of: ${Object.keys(sources).join(', ')}`,
    })),
    ...ids.flatMap((id, index) =>
      ids.indexOf(id) === index
        ? []
        : { path: ['policy', 'rules', index, 'id'], message: 'Another rule has this id. Give each its own' },
    ),
  ]
}
