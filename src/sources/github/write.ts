import type { WriteResult } from '../../domain/write.ts'
import { type OutgoingWrite, WriteRejected } from '../contract.ts'
import { isDenial } from './api/errors.ts'
import * as shapes from './api/shapes.ts'
import type { Connection } from './connection.ts'
import { bodiesOf, harmless } from './markdown/outgoing.ts'
import { parseKey, type Place } from './names.ts'
import { writeAction } from './writes/actions.ts'
import { Attempt } from './writes/attempt.ts'
import { writeComments, writeReceipt } from './writes/comments.ts'
import { writePullRequest } from './writes/pull-request.ts'

const CLOSED_TO_WRITING = /locked|archived|blocked|disabled|interactions/i

/** A missing permission or token is tried again, as an operator can mend it. A conversation's own refusal is final. */
export async function write(connection: Connection, outgoing: OutgoingWrite): Promise<WriteResult> {
  try {
    return await perform(new Attempt(connection, outgoing))
  } catch (error) {
    // GitHub also answers 404 when access to the whole repository is lost, and then this throws.
    if (isDenial(error, 404))
      await connection.api.get(`/repos/${outgoing.thread.replace(/[#@].*/, '')}`, shapes.repository)
    const final = isDenial(error, 404, 410, 422) || (isDenial(error, 403) && CLOSED_TO_WRITING.test(error.reason))
    throw final ? new WriteRejected(error.message, { cause: error }) : error
  }
}

function perform(attempt: Attempt): Promise<WriteResult> {
  const { content, thread, key } = attempt.write
  switch (content.type) {
    case 'receipt':
      return writeReceipt(attempt, placeOf(thread))
    case 'message':
      return writeComments(attempt, placeOf(thread), bodiesOf(harmless(content.text), key))
    case 'pull-request':
      return writePullRequest(attempt, content)
    case 'tool':
      return writeAction(attempt, content.input)
  }
}

function placeOf(thread: string): Place {
  const place = parseKey(thread)
  if (!place) throw new WriteRejected(`${thread} is not an issue or a pull request, so nothing can be written there`)
  return place
}
