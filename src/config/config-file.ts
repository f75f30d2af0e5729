import { existsSync, unwatchFile, watchFile } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { Secrets } from '../support/secrets.ts'
import { readDocument } from './document.ts'
import { type FurtherChecks, parseConfig } from './parse.ts'
import type { Config } from './schema.ts'

/** Polling a file's status also sees an editor's rename, a changed link and a file that appears later. */
const WATCH_INTERVAL_MS = 300

/** A file that does not exist is empty. */
async function readText(file: string): Promise<string> {
  return existsSync(file) ? new TextDecoder().decode(await readFile(file)) : ''
}

interface Loaded {
  text: string
  variables: NodeJS.Dict<string>
  config: Config
}

/** The configuration and the `.env` beside it. After an error the last good version stays in force. */
export class ConfigFile {
  readonly secrets: Secrets
  readonly #check: FurtherChecks | undefined
  readonly #listeners = new Set<() => Promise<void> | void>()
  #loaded: Loaded
  #reloading: Promise<unknown> = Promise.resolve()

  private constructor(loaded: Loaded, env: NodeJS.ProcessEnv, check?: FurtherChecks) {
    this.#loaded = loaded
    this.#check = check
    this.secrets = new Secrets((variable) => env[variable] || this.#loaded.variables[variable])
  }

  static async open(
    file: string,
    options: { env?: NodeJS.ProcessEnv; check?: FurtherChecks } = {},
  ): Promise<ConfigFile> {
    return new ConfigFile(await load(resolve(file), options.check), options.env ?? process.env, options.check)
  }

  /** Of a file with a mistake in it, only `stateDir` and the secrets: enough to reach a service that runs on. */
  static async salvage(file: string): Promise<ConfigFile> {
    const stateDirOnly = (text: string) => JSON.stringify({ stateDir: readDocument(text).get('stateDir') })
    return new ConfigFile(await load(resolve(file), undefined, stateDirOnly), process.env)
  }

  get config(): Config {
    return this.#loaded.config
  }

  /** The text that `config` came from. */
  get text(): string {
    return this.#loaded.text
  }

  /** What a draft of the file would mean. Changes nothing. */
  parse(text: string): Promise<Config> {
    return parseConfig(this.config.file, text, this.#check)
  }

  /** Called after the file or `.env` changed. A reload is over once its listeners are. */
  onChange(listener: () => Promise<void> | void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  reload(): Promise<void> {
    const reloaded = this.#reloading.then(async () => {
      const before = this.#loaded
      const after = await load(before.config.file, this.#check)
      // An editor may empty or remove the file on the way to saving it, which must not put the defaults in force.
      if (after.text.trim() === '' && before.text.trim() !== '')
        throw new Error(`${before.config.file} is missing or empty`)
      if (after.text === before.text && JSON.stringify(after.variables) === JSON.stringify(before.variables)) return
      this.#loaded = after
      for (const listener of this.#listeners) await listener()
    })
    this.#reloading = reloaded.catch(() => {})
    return reloaded
  }

  /** Reloads on every change, and tells how that went. Returns the way to stop. */
  watch(reloaded: (error?: unknown) => void): () => Promise<void> {
    const files = [this.config.file, envFileOf(this.config.file)]
    const onChange = () => void this.reload().then(() => reloaded(), reloaded)
    for (const file of files) watchFile(file, { interval: WATCH_INTERVAL_MS, persistent: false }, onChange)
    // The watch compares with its own first look, and so misses an edit made between the load and that look.
    const catchUp = setTimeout(onChange, WATCH_INTERVAL_MS).unref()
    return async () => {
      clearTimeout(catchUp)
      for (const file of files) unwatchFile(file, onChange)
      await this.#reloading
    }
  }
}

export function envFileOf(configFile: string): string {
  return join(dirname(configFile), '.env')
}

async function load(file: string, check?: FurtherChecks, partOf = (whole: string) => whole): Promise<Loaded> {
  const text = partOf(await readText(file))
  return { text, variables: parseEnv(await readText(envFileOf(file))), config: await parseConfig(file, text, check) }
}
