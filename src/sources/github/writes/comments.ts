import type { WriteResult } from '../../../domain/write.ts'
import { tolerate } from '../api/errors.ts'
import { queries } from '../api/queries.ts'
import * as shapes from '../api/shapes.ts'
import { markerOf } from '../markdown/outgoing.ts'
import { conversationOf, eventIds, issuePath, type Place, pullPath } from '../names.ts'
import { addressSchema } from './address.ts'
import type { Attempt } from './attempt.ts'

/** Reacting twice is reacting once, so no earlier attempt needs looking for. */
export async function writeReceipt(attempt: Attempt, place: Place): Promise<WriteResult> {
  const { comment, inline, review } = addressSchema.parse(attempt.write.address ?? {})
  const react = (path: string) => attempt.send('POST', `${path}/reactions`, { content: 'eyes' })
  if (review) await attempt.mutate(place.repository, queries.react, review)
  else if (comment) await react(`/repos/${place.repository}/issues/comments/${comment}`)
  else if (inline) await react(`/repos/${place.repository}/pulls/comments/${inline}`)
  else await react(issuePath(place))
  return {}
}

/** Posts signed bodies in order, and answers with the first. A deleted review thread's reply goes to the conversation. */
export async function writeComments(attempt: Attempt, place: Place, bodies: string[]): Promise<WriteResult> {
  const post = async (list: string, target: string, idOf: (id: number) => string) => {
    const written = await attempt.earlier(`${list}?per_page=100&since=${attempt.since}`, shapes.comments)
    let result: WriteResult | undefined
    for (const body of bodies) {
      const comment = written.get(markerOf(body)) ?? (await attempt.create(target, { body }, shapes.comment))
      result ??= { externalId: idOf(comment.id), url: comment.html_url }
    }
    return result ?? {}
  }
  if (bodies.length === 0) return {}
  if (!place.root) return post(`${issuePath(place)}/comments`, `${issuePath(place)}/comments`, eventIds.comment)
  const inline = `${pullPath(place)}/comments`
  const reply = await post(inline, `${inline}/${place.root}/replies`, eventIds.inline).catch(tolerate(404))
  return reply ?? writeComments(attempt, conversationOf(place), bodies)
}
