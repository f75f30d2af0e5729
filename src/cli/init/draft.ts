import { existsSync, readFileSync } from 'node:fs'
import { parseEnv } from 'node:util'
import { envFileOf } from '../../config/config-file.ts'
import type { Json } from '../../domain/trigger.ts'
import { askSecret, askYesNo, explain } from './dialogue.ts'

export type Entry = Record<string, Json | undefined>

/** What the answers so far would write. */
export class Draft {
  readonly file: string
  model: Entry = {}
  readonly sources: Record<string, Entry> = {}
  readonly lists: Record<string, Entry> = {}
  /** Those that were typed, by variable, to be saved in `.env`. */
  readonly secrets: Record<string, string> = {}

  constructor(file: string) {
    this.file = file
  }

  /** Offers a secret that is set already, unless that one has just failed. */
  async secret(variable: string, message: string, { again = false } = {}): Promise<string> {
    const envFile = envFileOf(this.file)
    const saved = existsSync(envFile) ? parseEnv(new TextDecoder().decode(readFileSync(envFile)))[variable] : undefined
    const inEnvironment = process.env[variable]
    const typed = this.secrets[variable]
    const known = (typed || inEnvironment || saved)?.trim()
    const question = typed
      ? `Keep the ${variable} that you gave?`
      : `Use ${variable} from ${inEnvironment ? 'the environment' : envFile}?`
    if (known && (await askYesNo(question, !again))) return known
    if (saved && !typed) explain(`The new one will replace ${variable} in ${envFile}.`)
    if (inEnvironment) explain(`The environment comes before .env: unset ${variable} before you start.`)
    return (this.secrets[variable] = await askSecret(message))
  }
}
