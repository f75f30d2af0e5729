import type { Status } from '../../../src/api/types.ts'

export const needCount = (status: Status) => status.stages['needs-person'] + status.unavailable.length

/** On a first run, a model with no key is a step still to take, and is not told again as a problem. */
export function problemsOf({ problems, missing }: Status): Status['problems'] {
  return missing.some(({ key }) => key === 'model-key') ? problems.filter(({ key }) => key !== 'model') : problems
}
