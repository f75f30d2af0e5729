import assert from 'node:assert/strict'
import { once } from 'node:events'
import { connect, type Socket } from 'node:net'
import { pause } from '../../src/support/backoff.ts'
import { clock } from './measure.ts'

export const TOKEN = 'token-of-the-benchmarks'
export const CONNECTIONS = 64
const LONGEST_SILENCE_MS = 60_000

export interface InboxEvent {
  id: string
  thread: string
  actor: { id: string; bot?: boolean }
  text: string
  addressed: boolean
}

/** One request at a time over loopback. `fetch` would take more of the machine than the service that it measures. */
export class Connection implements Disposable {
  readonly #socket: Socket
  #received = ''
  #waiting: PromiseWithResolvers<string> | undefined

  static async open(port: number): Promise<Connection> {
    const socket = connect({ host: '127.0.0.1', port, noDelay: true })
    await once(socket, 'connect')
    return new Connection(socket)
  }

  private constructor(socket: Socket) {
    this.#socket = socket
    // One character a byte, so that Content-Length counts characters.
    socket.setEncoding('latin1').on('data', (text: string) => this.#read(text))
    socket.on('error', (error) => this.#waiting?.reject(error))
    socket.on('close', () => this.#waiting?.reject(new Error('The connection closed')))
    socket.setTimeout(LONGEST_SILENCE_MS, () => this.#waiting?.reject(new Error('No answer came')))
  }

  /** Answers the body of a success, and rejects on any other status. */
  request(method: 'GET' | 'POST', path: string, body = '', headerLines = ''): Promise<string> {
    assert(this.#socket.writable, 'The connection closed')
    this.#waiting = Promise.withResolvers()
    this.#socket.write(
      `${method} ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: Bearer ${TOKEN}\r\n${headerLines}` +
        `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    )
    return this.#waiting.promise
  }

  async get(path: string) {
    return JSON.parse(await this.request('GET', path))
  }

  submit(event: InboxEvent): Promise<string> {
    return this.request('POST', '/api/sources/local/events', JSON.stringify(event))
  }

  [Symbol.dispose](): void {
    this.#socket.destroy()
  }

  #read(text: string): void {
    const received = (this.#received += text)
    const bodyAt = received.indexOf('\r\n\r\n') + 4
    const length = /content-length: (\d+)/i.exec(received)?.[1]
    if (bodyAt < 4 || received.length < bodyAt + Number(length ?? 0)) return
    this.#received = ''
    if (length && received.startsWith('HTTP/1.1 2')) this.#waiting?.resolve(received.slice(bodyAt))
    else this.#waiting?.reject(new Error(received))
  }
}

interface Pace {
  connections?: number
  /** Absent: as fast as the answers come. */
  perSecond?: number
  signal?: AbortSignal
}

/** Submits events until they run out or the signal aborts, and counts the answers. */
export async function submitAll(port: number, events: Iterator<InboxEvent>, pace: Pace = {}) {
  const { connections = CONNECTIONS, perSecond, signal } = pace
  const answers = { stored: 0, duplicate: 0 }
  const started = clock()
  let sent = 0
  const sender = async () => {
    using connection = await Connection.open(port)
    while (!signal?.aborted) {
      if (perSecond) await pause(Math.max(0, started + (sent++ * 1000) / perSecond - clock()))
      const { done, value } = events.next()
      if (done) return
      answers[(await connection.submit(value)).includes('"duplicate"') ? 'duplicate' : 'stored']++
    }
  }
  await Promise.all(Array.from({ length: connections }, sender))
  return answers
}

/** Measures something while events arrive. They must outlast it, or a part of it would have run undisturbed. */
export async function whileSubmitting<Result>(
  port: number,
  events: Iterator<InboxEvent>,
  pace: Pace,
  measure: () => Promise<Result>,
) {
  const measured = new AbortController()
  const started = clock()
  const [answers, result] = await Promise.all([
    submitAll(port, events, { ...pace, signal: measured.signal }),
    measure().finally(() => measured.abort()),
  ])
  assert(!events.next().done, 'The events ran out before the measurement was over')
  return { result, ...answers, perSecond: ((answers.stored + answers.duplicate) * 1000) / (clock() - started) }
}
