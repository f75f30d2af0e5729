import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { ConfigFile } from '../config/config-file.ts'
import type { FurtherChecks } from '../config/parse.ts'
import { EXIT, Exit } from './exit.ts'

/** What every command takes. */
export interface Options {
  config?: string
  json?: boolean
}

export function configPath(options: Options): string {
  return resolve(options.config || 'superagent.yaml')
}

/** Without a file the defaults are in force. A file that was named must exist, or a typo would start an empty service. */
export function openConfig(options: Options, check?: FurtherChecks): Promise<ConfigFile> {
  const file = configPath(options)
  refuseFolder(file)
  if (options.config && !existsSync(file))
    throw new Exit(EXIT.usage, `${file} does not exist`, 'Check the path, or write it with `dsh-superagent init`')
  return ConfigFile.open(file, { check })
}

export function refuseFolder(path: string): void {
  if (existsSync(path) && statSync(path).isDirectory()) throw new Exit(EXIT.usage, `${path} is a folder`, 'Name a file')
}

/** Words as they are typed into a shell. */
export function shellLine(...words: string[]): string {
  return words.map((word) => (/^[\w./:@=-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ')
}

/** A command to suggest, which acts on the same configuration as this one. */
export function commandLine(options: Options, ...words: string[]): string {
  const config = options.config ? ['--config', options.config] : []
  // In a checkout the command is not on the path.
  const viaNpm =
    process.env.npm_package_name === 'dsh-superagent' && /^(cli|demo)$/.test(process.env.npm_lifecycle_event ?? '')
  return shellLine(...(viaNpm ? ['npm', 'run', 'cli', '--'] : ['dsh-superagent']), ...words, ...config)
}
