import { StringDecoder } from 'node:string_decoder'
import type { Usage } from '../../domain/usage.ts'
import type { Dialect } from '../../model/dialects.ts'

const BYTES_PER_TOKEN = 4

/** Reads the provider's counts off an answer as it passes, and estimates those that never come. */
export class Meter {
  readonly #dialect: Dialect
  readonly #requestBytes: number
  readonly #streamed: boolean
  readonly #decoder = new StringDecoder()
  #counted: Partial<Usage> = {}
  #unread = ''
  #events = 0
  #length = 0
  #shortest = Infinity

  constructor(dialect: Dialect, requestBytes: number, streamed: boolean) {
    this.#dialect = dialect
    this.#requestBytes = requestBytes
    this.#streamed = streamed
  }

  see(chunk: Buffer): void {
    const text = this.#decoder.write(chunk)
    this.#unread += text
    if (!this.#streamed || !text.includes('\n')) return
    const lines = this.#unread.split('\n')
    this.#unread = lines.pop() ?? ''
    for (const line of lines) if (line.startsWith('data:')) this.#read(line.slice('data:'.length))
  }

  finish(): Usage {
    if (!this.#streamed) this.#read(this.#unread)
    // An event carries a token at least, in an envelope no longer than the shortest event.
    const envelopes = this.#events > 1 ? this.#events * this.#shortest : 0
    return {
      input: Math.ceil(this.#requestBytes / BYTES_PER_TOKEN),
      cached: 0,
      output: this.#events + Math.ceil((this.#length - envelopes) / BYTES_PER_TOKEN),
      ...this.#counted,
    }
  }

  #read(json: string): void {
    if (!json.includes('{')) return
    this.#events += 1
    this.#length += json.length
    this.#shortest = Math.min(this.#shortest, json.length)
    if (!/"usage"\s*:\s*\{/.test(json)) return
    try {
      this.#counted = { ...this.#counted, ...this.#dialect.usage(JSON.parse(json)) }
    } catch {
      // It was cut off, so the estimate stands.
    }
  }
}
