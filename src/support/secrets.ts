import { Fault } from '../domain/problem.ts'

/** Shorter values would mask ordinary words. */
const SHORTEST_SECRET = 8

/** Hands out secrets by the name of their variable, and remembers each so that no text leaves with one. */
export class Secrets {
  readonly #lookUp: (variable: string) => string | undefined
  readonly #values = new Set<string>()

  constructor(lookUp: (variable: string) => string | undefined) {
    this.#lookUp = lookUp
  }

  optional(variable: string): string | undefined {
    const value = this.#lookUp(variable)?.trim()
    if (value) this.conceal(value)
    return value || undefined
  }

  require(variable: string): string {
    const value = this.optional(variable)
    if (value) return value
    throw new Fault(`${variable} is not set`, `Set ${variable} in the environment, or in .env beside the configuration`)
  }

  conceal(value: string): void {
    if (value.length >= SHORTEST_SECRET) this.#values.add(value)
  }

  forget(value: string): void {
    this.#values.delete(value)
  }

  values(): string[] {
    return [...this.#values]
  }

  /** The text may be JSON, where a secret's quotes and line breaks are escaped. */
  mask(text: string): string {
    for (const value of this.#values) {
      text = text.replaceAll(value, '[secret]').replaceAll(JSON.stringify(value).slice(1, -1), '[secret]')
    }
    return text
  }
}
