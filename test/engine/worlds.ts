import { onTestFinished } from 'vitest'
import { onBothDatabases } from '../support/databases.ts'
import { policyWith, World } from '../support/world.ts'

/** Runs the tests on both databases. `open` takes what differs from the usual Policy. */
export function inBothWorlds(tests: (open: (policy?: object) => Promise<World>) => void): void {
  onBothDatabases((emptyDatabase) =>
    tests(async (policy) => {
      const world = await World.open(await emptyDatabase(), policyWith(policy))
      onTestFinished(() => world.store.close())
      return world
    }),
  )
}

export const ACCEPT = { action: 'accept', title: 'Work', scope: 'Do the work.' }
export const IGNORE = { action: 'ignore' }
export const verdict = (matches: boolean) => ({ rules: [{ rule: 'typos', matches, reason: 'As scripted.' }] })
export const ci = (head: string, passed: boolean) => ({ thread: 'pull-2', signal: { type: 'ci', head, passed } })
export const became = (state: string, thread = 'pull-2') => ({
  thread,
  kind: 'event',
  signal: { type: 'pull-request', state },
})
