import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Config } from '../../config/schema.ts'

export const SYSTEM_NPMRC = ['/etc/npmrc', '/usr/etc/npmrc', '/usr/local/etc/npmrc']
export const SYSTEM_PIP_CONF = ['/etc/xdg/pip/pip.conf', '/etc/pip.conf']
const CARGO_FILE = '.cargo/config.toml'
const REPLACED = /^\s*replace-with\s*=/m
const PIP_KEYS = ['index-url', 'extra-index-url', 'find-links', 'trusted-host']

/** Where this machine gets its packages, with no credential. */
export interface Mirrors {
  /** Settings files, by their place in a worker's home. */
  files: Record<string, string>
  env: Record<string, string>
  urls: URL[]
  /** Certificate authorities that the package managers are told to trust. */
  caFiles: string[]
}

const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '')
const withoutCredentials = (text: string) => text.replaceAll(/(?<=:\/\/)[^/\s]*@/g, '')

/** The `key = value` lines of npm's and pip's files. A later file wins. */
function settingsIn(files: string[]): Map<string, string> {
  const text = files.map(textOf).join('\n')
  const lines = text.replaceAll(/\n[ \t]+(?=\w+:\/\/)/g, ' ').matchAll(/^[ \t]*([\w@:.-]+)[ \t]*=(.*)$/gm)
  return new Map([...lines].map(([, key = '', value = '']) => [key, value.trim().replaceAll(/^"|"$/g, '')]))
}

const asLines = (settings: [string, string][]) => settings.map(([key, value]) => `${key}=${value}\n`).join('')

function npmSettings(home: string, env: NodeJS.ProcessEnv): Map<string, string> {
  const user = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc')
  const settings = settingsIn([...SYSTEM_NPMRC, join(dirname(process.execPath), '../etc/npmrc'), user])
  const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY
  return registry ? settings.set('registry', registry) : settings
}

function pipSettings(home: string, env: NodeJS.ProcessEnv): Map<string, string> {
  const own = [join(home, '.pip/pip.conf'), join(home, '.config/pip/pip.conf'), env.PIP_CONFIG_FILE ?? '']
  const settings = settingsIn([...SYSTEM_PIP_CONF, ...own])
  for (const key of [...PIP_KEYS, 'cert']) {
    const value = env[`PIP_${key.toUpperCase().replaceAll('-', '_')}`]
    if (value) settings.set(key, value)
  }
  return settings
}

/** Cargo prefers the file of the older name. A registry's inline table is spelled out as an ordinary one. */
function cargoTables(home: string, env: NodeJS.ProcessEnv): string[] {
  const file = join(env.CARGO_HOME ?? join(home, '.cargo'), 'config')
  const inline = /^[ \t]*([\w-]+)[ \t]*=[ \t]*\{.*?\b(index[ \t]*=[ \t]*(["']).*?\3)/gm
  return (textOf(file) || textOf(`${file}.toml`))
    .split(/^[ \t]*(?=\[)/m)
    .flatMap((table) =>
      table.startsWith('[registries]')
        ? [...table.matchAll(inline)].map(([, name, index]) => `[registries.${name}]\n${index}`)
        : table,
    )
}

/** The tables that say where crates come from, and of those only the lines that name a place. */
function cargoSources(tables: string[]): string {
  return tables
    .filter((table) => /^\[(source|registries)\./.test(table))
    .flatMap((table) => table.split('\n').filter((line) => /^\[|^\s*(replace-with|registry|index)\s*=/.test(line)))
    .join('\n')
}

function cargoAuthority(tables: string[], env: NodeJS.ProcessEnv): string | undefined {
  const http = tables.find((table) => table.startsWith('[http]')) ?? ''
  return env.CARGO_HTTP_CAINFO ?? /^\s*cainfo\s*=\s*(["'])(.+?)\1/m.exec(http)?.[2]
}

export function findMirrors(home: string, env: NodeJS.ProcessEnv, own: Config['executor']['registries']): Mirrors {
  const npm = npmSettings(home, env)
  const pip = pipSettings(home, env)
  const cargo = cargoTables(home, env)
  for (const { scope, url } of own) if (scope) npm.set(`@${scope.replace(/^@/, '')}:registry`, url)
  const pipLines = asLines([...pip].filter(([key]) => PIP_KEYS.includes(key)))
  const clean = (texts: Record<string, string | undefined>) =>
    Object.fromEntries(Object.entries(texts).flatMap(([key, text]) => (text ? [[key, withoutCredentials(text)]] : [])))

  const files = clean({
    '.npmrc': asLines([...npm].filter(([key]) => /^(@.+:)?registry$/.test(key))),
    '.config/pip/pip.conf': pipLines && `[global]\n${pipLines}`,
    [CARGO_FILE]: cargoSources(cargo),
  })
  const { GOPROXY, GOSUMDB, UV_DEFAULT_INDEX, COREPACK_NPM_REGISTRY } = env
  const passed = clean({ GOPROXY, GOSUMDB, UV_DEFAULT_INDEX, COREPACK_NPM_REGISTRY })
  // A source that is replaced is never asked, and often names github.com.
  const asked = {
    ...files,
    [CARGO_FILE]: withoutCredentials(cargoSources(cargo.filter((table) => !REPLACED.test(table)))),
  }
  const addresses = [...Object.values(asked), ...Object.values(passed)].join('\n').match(/https?:\/\/[^\s"',|]+/g)
  return {
    files,
    env: passed,
    urls: (addresses ?? []).flatMap((address) => URL.parse(address) ?? []),
    caFiles: [
      npm.get('cafile'),
      pip.get('cert'),
      cargoAuthority(cargo, env),
      env.SSL_CERT_FILE,
      env.NODE_EXTRA_CA_CERTS,
    ].filter((file): file is string => file !== undefined && existsSync(file)),
  }
}
