import { Refusal } from '../../domain/problem.ts'
import type { Reach } from '../contract.ts'
import type { Connection } from './connection.ts'
import { conversationOf, keyOf, parseReference, type Place, sameName } from './names.ts'

/** What a worker's reference stands for; nothing if it is not GitHub's. Refuses one outside the Ticket's reach. */
export function placeWithin({ site }: Connection, reference: string, reach: Reach): Place | undefined {
  const found = parseReference(reference.trim(), site, reach.repository)
  if (!found) return undefined
  const { repository, number, root } = found
  if (!sameName(repository, reach.repository) && !reach.threads.includes(keyOf(conversationOf(found)))) {
    throw new Refusal('forbidden', `${keyOf(found)} lies outside this Ticket's repository and conversations`)
  }
  return { repository, number, root }
}

export function requirePlace(connection: Connection, reference: string, reach: Reach): Place {
  const place = placeWithin(connection, reference, reach)
  if (!place)
    throw new Refusal('invalid', `Name an issue or a pull request as #12 or owner/repo#12, not "${reference}"`)
  return place
}

export function requireRepository({ repository }: Reach): string {
  if (!repository) throw new Refusal('forbidden', "This Ticket's repository is not on GitHub")
  return repository
}

export function notFound(place: Place): Refusal {
  return new Refusal('not_found', `GitHub has no ${keyOf(place)}`)
}
