import { z } from 'zod'
import type { WriteResult } from '../../../domain/write.ts'
import type { OutgoingWrite } from '../../contract.ts'
import { tolerate } from '../api/errors.ts'
import { queries } from '../api/queries.ts'
import * as shapes from '../api/shapes.ts'
import type { Connection } from '../connection.ts'
import { markerOf } from '../markdown/outgoing.ts'
import { conversationOf, eventIds, issuePath, type Place, pullPath } from '../names.ts'
import { addressSchema } from './address.ts'

/** More than this machine's clock and GitHub's could differ by. */
const CLOCK_MARGIN_MS = 86_400_000

export function sinceOf({ createdAt }: OutgoingWrite): string {
  return encodeURIComponent(new Date(createdAt - CLOCK_MARGIN_MS).toISOString().replace(/\.\d+/, ''))
}

/** What an earlier attempt left on GitHub, by the key in its marker. */
export async function writtenBefore<T extends shapes.Text>(
  { api, account }: Connection,
  write: OutgoingWrite,
  path: string,
  schema: z.ZodType<T[]>,
): Promise<Map<string | undefined, T>> {
  if (!write.doubtful) return new Map()
  const { id } = await account.self()
  const own = (await api.list(path, schema)).filter((text) => text.user?.id === id)
  return new Map(own.map((text) => [markerOf(text.body), text]))
}

/** Reacting twice is reacting once, so no attempt needs looking for. */
export async function writeReceipt({ api }: Connection, place: Place, write: OutgoingWrite): Promise<WriteResult> {
  const { comment, inline, review } = addressSchema.parse(write.address ?? {})
  const repository = `/repos/${place.repository}`
  const path = comment
    ? `${repository}/issues/comments/${comment}`
    : inline
      ? `${repository}/pulls/comments/${inline}`
      : issuePath(place)
  if (review) await api.graphql(place.repository, queries.react, { id: review }, z.unknown())
  else await api.send('POST', `${path}/reactions`, { content: 'eyes' }, z.unknown())
  return {}
}

/** Posts signed bodies in order, and answers with the first. A deleted review thread's reply goes to the conversation. */
export async function writeComments(
  connection: Connection,
  place: Place,
  bodies: string[],
  write: OutgoingWrite,
): Promise<WriteResult> {
  const post = async (list: string, target: string, idOf: (id: number) => string) => {
    const written = await writtenBefore(
      connection,
      write,
      `${list}?per_page=100&since=${sinceOf(write)}`,
      shapes.comments,
    )
    let result: WriteResult | undefined
    for (const body of bodies) {
      const comment =
        written.get(markerOf(body)) ?? (await connection.api.send('POST', target, { body }, shapes.comment))
      result ??= { externalId: idOf(comment.id), url: comment.html_url }
    }
    return result ?? {}
  }
  if (bodies.length === 0) return {}
  if (!place.root) return post(`${issuePath(place)}/comments`, `${issuePath(place)}/comments`, eventIds.comment)
  const inline = `${pullPath(place)}/comments`
  const reply = await post(inline, `${inline}/${place.root}/replies`, eventIds.inline).catch(tolerate(404))
  return reply ?? writeComments(connection, conversationOf(place), bodies, write)
}
