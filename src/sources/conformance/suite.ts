import assert from 'node:assert/strict'
import type { SourceKind } from '../contract.ts'
import { type Platform, Trial } from './trial.ts'

export { type Instance, startInstance } from './instance.ts'
export { MemoryHost, type MemoryHostSettings } from './memory-host.ts'
export type { Platform } from './trial.ts'

export interface Driver<Options> {
  kind: SourceKind<Options>
  setUp(): Platform | Promise<Platform>
  /** The Source is only ever called, and has no past that a first start could read. */
  pushOnly?: boolean
  /** How long to wait for something that should happen. Default: 30 seconds. */
  timeoutMs?: number
}

export interface ConformanceCheck {
  name: string
  /** Rejects with an assertion's error where the kind breaks the contract. */
  run: () => Promise<void>
}

type Check = <Options>(trial: Trial<Options>) => Promise<void>

const beginsAtThePresent: Check = async (trial) => {
  await trial.platform.happen('From before the first start')
  await trial.start()
  await trial.assertTriggers(0, 'The past became a Trigger')
}

const CHECKS: Record<string, Check> = {
  'no replay: an event is one Trigger, across restarts': async (trial) => {
    await trial.start()
    const event = await trial.say('Said once')
    assert.ok(trial.source.listens(event.reception, event.addressed), '`listens` denies what the Source received')
    await trial.restart()
    await trial.assertTriggers(1, 'An event became a second Trigger')
  },

  'no loss: what happened while the Source was down arrives': async (trial) => {
    await trial.start()
    await trial.stop()
    await trial.platform.happen('Said while it was down')
    await trial.start()
    await trial.arrival('Said while it was down')
    await trial.assertTriggers(1, 'An event became a second Trigger')
  },

  'no loss: an event whose commit failed arrives': async (trial) => {
    await trial.start()
    trial.host.failingCommits = 1
    await trial.say('Said while the store failed')
    await trial.assertTriggers(1, 'An event became a second Trigger')
  },

  "own messages dropped: the agent's answer is no Trigger": async (trial) => {
    await trial.start()
    const text = `${trial.platform.mention ?? ''} An answer`.trim()
    await trial.source.write(trial.answer(await trial.say('A question'), text))
    await trial.assertTriggers(1, "The agent's own message became a Trigger")
  },

  'idempotent writes: a write tried again after a restart appears once': async (trial) => {
    await trial.start()
    const write = trial.answer(await trial.say('A question'), 'Written once')
    const first = await trial.source.write(write)
    await trial.restart()
    const second = await trial.source.write({ ...write, doubtful: true })
    await assertWrittenOnce(trial.platform, 'Written once')
    assert.equal(second.externalId, first.externalId, 'The same write got another `externalId`')
  },

  'idempotent writes: a doubtful write that never arrived is made': async (trial) => {
    await trial.start()
    const event = await trial.say('A question')
    await trial.source.write(trial.answer(event, 'An earlier answer'))
    await trial.source.write({ ...trial.answer(event, 'Written late'), doubtful: true })
    await assertWrittenOnce(trial.platform, 'Written late')
  },
}

async function assertWrittenOnce(platform: Platform, text: string): Promise<void> {
  if (!platform.written) return
  const copies = (await platform.written()).filter((written) => written.includes(text)).length
  assert.equal(copies, 1, `The write is on the platform ${copies} times`)
}

/** What every kind must pass, for any test runner: `for (const { name, run } of checks) test(name, run)`. */
export function conformanceChecks<Options>(driver: Driver<Options>): ConformanceCheck[] {
  const checks = driver.pushOnly
    ? CHECKS
    : { 'no replay: a first start begins at the present': beginsAtThePresent, ...CHECKS }
  return Object.entries(checks).map(([name, check]) => ({
    name,
    run: async () => {
      const trial = new Trial(driver.kind, await driver.setUp(), driver.timeoutMs ?? 30_000)
      try {
        await check(trial)
      } finally {
        await trial.stop()
        await trial.platform.close?.()
      }
    },
  }))
}
