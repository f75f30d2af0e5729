import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { LineCounter } from 'yaml'
import { digest } from '../domain/ids.ts'
import { messageOf } from '../domain/problem.ts'
import { dropEmptyKeys, readDocument } from './document.ts'
import { ConfigError, type ConfigIssue, describeIssue, parseSettings } from './issues.ts'
import { type Config, configSchema } from './schema.ts'

/** Checks that need more than the file's own schema: a Source kind's options. */
export type FurtherChecks = (config: Config) => Promise<ConfigIssue[]>

const MAX_CHARACTERS = 1_000_000

/** The sender of whatever comes through `ask` and the panel. */
export const OPERATOR = 'operator'

/** `file` is absolute. Throws a `ConfigError` that lists everything wrong. */
export async function parseConfig(file: string, text: string, check?: FurtherChecks): Promise<Config> {
  if (text.length > MAX_CHARACTERS) throw new ConfigError(file, [`${file}: Longer than ${MAX_CHARACTERS} characters`])
  if (/[\0\ufffd]/.test(text)) throw new ConfigError(file, [`${file}: Not UTF-8 text. Save it as UTF-8`])
  const lines = new LineCounter()
  const document = readDocument(text, lines)
  const [syntax] = document.errors
  if (syntax) {
    const hint = hintFor(syntax.message, text.slice(...syntax.pos))
    throw new ConfigError(file, [`${file}:${lines.linePos(syntax.pos[0]).line}: ${syntax.message}${hint}`])
  }
  const failure = (issues: ConfigIssue[]) =>
    new ConfigError(
      file,
      issues.map((issue) => describeIssue(file, document, lines, issue)),
    )

  dropEmptyKeys(document)
  let value: unknown
  try {
    value = document.toJS() ?? {}
  } catch (error) {
    throw new ConfigError(file, [`${file}: ${messageOf(error)}`])
  }
  const parsed = parseSettings(configSchema, value)
  if ('issues' in parsed) throw failure(parsed.issues)

  const config = withDefaults(file, parsed.data)
  const issues = [...crossIssues(config), ...((await check?.(config)) ?? [])]
  if (issues.length > 0) throw failure(issues)
  return config
}

function hintFor(message: string, passage: string): string {
  if (passage.includes('\u00a0')) return '. It holds a no-break space: type an ordinary one'
  return /reserved character/.test(message) ? '. Put the value in quotes' : ''
}

function withDefaults(file: string, settings: ReturnType<typeof configSchema.parse>): Config {
  const folder = dirname(file)
  const stateDir = settings.stateDir
    ? resolve(folder, settings.stateDir.replace(/^~(?=$|\/)/, homedir()))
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
