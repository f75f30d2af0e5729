import { Refusal } from '../../domain/problem.ts'

const DEEPEST = 32
const FETCHED = /url$|^file_data$/i
/** A tool call's arguments are the model's own words, and no provider acts on them. */
const ARGUMENTS = 'input'

/** A provider fetches an image or a file that is given by its address, which would be a way round `network.allow`. */
export function refuseLinks(value: unknown, key = '', depth = 0): void {
  if (typeof value === 'string' && FETCHED.test(key) && !value.startsWith('data:'))
    throw new Refusal('invalid', 'An image or a file must be sent as data, not as an address')
  if (typeof value !== 'object' || value === null || key === ARGUMENTS) return
  if (depth > DEEPEST) throw new Refusal('invalid', `A message may be nested ${DEEPEST} deep`)
  if (Array.isArray(value)) for (const each of value) refuseLinks(each, key, depth + 1)
  else for (const [name, each] of Object.entries(value)) refuseLinks(each, name, depth + 1)
}
