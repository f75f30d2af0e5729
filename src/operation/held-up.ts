import type { Problem } from '../domain/problem.ts'

/** A Source's trouble, a notice that cannot be sent, or a file that is not in force keeps no worker from starting. */
export function holdsUpWork({ key }: Problem): boolean {
  return !/^(?:source|notify):|:(?:configuration|policy)$/.test(key)
}
