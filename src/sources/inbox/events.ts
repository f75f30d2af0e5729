import { z } from 'zod'
import type { RepositoryRef } from '../../domain/trigger.ts'
import { Refusal, type SourceEvent } from '../contract.ts'

const LONGEST_ID = 200
const LONGEST_TEXT = 100_000
const MOST_ISSUES_SHOWN = 5

/** A number past 2^53 was rounded when it was parsed, and could pass for another event's id. */
const id = z
  .union([z.string(), z.int()], 'Give a string or a whole number (in quotes, if it has over 15 digits)')
  .transform(String)
  .pipe(
    z
      .string()
      .max(LONGEST_ID, `At most ${LONGEST_ID} characters`)
      .regex(/\S/, 'Must not be empty')
      .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Must be one line, without control characters'),
  )

const submission = z.strictObject({
  id,
  thread: id,
  actor: z.strictObject({ id, bot: z.boolean().default(false) }),
  text: z.string().regex(/\S/, 'Must not be empty'),
  addressed: z.boolean().default(true),
})

export function eventOf(body: unknown, at: number, repositories: RepositoryRef[]): SourceEvent {
  const parsed = submission.safeParse(body)
  if (!parsed.success) throw refusalOf(parsed.error)
  const { id, thread, actor, text, addressed } = parsed.data
  if (text.length > LONGEST_TEXT) {
    throw new Refusal('too_large', `text: ${text.length} characters, where the limit is ${LONGEST_TEXT}`)
  }
  return {
    id,
    threads: [{ key: thread }],
    channel: { address: {} },
    kind: 'message',
    at,
    actor: { type: actor.bot ? 'bot' : 'person', id: actor.id, name: actor.id },
    addressed,
    text: text.replaceAll('\r\n', '\n'),
    reception: { scope: 'messages', everything: true },
    repositories,
  }
}

function refusalOf({ issues }: z.ZodError): Refusal {
  const shown = issues.slice(0, MOST_ISSUES_SHOWN).map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`)
  return new Refusal(
    'invalid',
    `${shown.join('; ')}. An event is { id, thread, actor: { id, bot? }, text, addressed? }`,
  )
}
