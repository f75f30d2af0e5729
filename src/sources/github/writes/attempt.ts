import { z } from 'zod'
import { messageOf } from '../../../domain/problem.ts'
import { type OutgoingWrite, RetryLater, WriteRejected } from '../../contract.ts'
import { understand } from '../api/errors.ts'
import { graphql } from '../api/graphql.ts'
import type { Text } from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { markerOf } from '../markdown/outgoing.ts'

/** More than this machine's clock and GitHub's could differ by. */
const CLOCK_MARGIN_MS = 86_400_000
/** GitHub ends any request after ten seconds. Until then, one whose answer never came may still take effect. */
const LONGEST_REQUEST_MS = 10_000
const CONNECTION_LOST = /other side closed|ECONNRESET/

/** One try at a write. Everything that changes GitHub goes through here. */
export class Attempt {
  readonly connection: Connection
  readonly write: OutgoingWrite

  constructor(connection: Connection, write: OutgoingWrite) {
    this.connection = connection
    this.write = write
  }

  /** For a list's `since`: before any earlier attempt. */
  get since(): string {
    return encodeURIComponent(new Date(this.write.createdAt - CLOCK_MARGIN_MS).toISOString().replace(/\.\d+/, ''))
  }

  /** What earlier attempts left in a list, by the key in its marker. */
  async earlier<T extends Text>(path: string, schema: z.ZodType<T[]>): Promise<Map<string | undefined, T>> {
    if (!this.write.doubtful) return new Map()
    const { id } = await this.connection.account.self()
    const own = (await this.connection.api.list(path, schema)).filter((text) => text.user?.id === id)
    return new Map(own.map((text) => [markerOf(text.body), text]))
  }

  async create<T>(path: string, data: object, schema: z.ZodType<T>): Promise<T> {
    if (this.write.cutShort) throw new RetryLater('An earlier attempt may still be on its way', LONGEST_REQUEST_MS)
    try {
      const answer = await this.send('POST', path, data)
      // A 301 turns the request into a read of the list.
      if (Array.isArray(answer)) throw new WriteRejected('The issue was transferred to another repository')
      return understand(answer, schema, path)
    } catch (error) {
      throw CONNECTION_LOST.test(messageOf(error)) ? new RetryLater(messageOf(error), LONGEST_REQUEST_MS) : error
    }
  }

  async send(method: 'POST' | 'PATCH', url: string, data: object): Promise<unknown> {
    return (await this.connection.api.exchange({ method, url, data, writing: true, signal: this.write.signal })).data
  }

  async mutate(repository: string, query: string, id: string): Promise<void> {
    await graphql(this.connection.api, { repository, query, variables: { id }, signal: this.write.signal }, z.unknown())
  }
}
