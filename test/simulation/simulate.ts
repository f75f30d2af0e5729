import { Refusal } from '../../src/domain/problem.ts'
import { seeded } from '../support/random.ts'
import { World } from '../support/world.ts'
import { Model } from './model.ts'
import { randomPolicy, STEPS } from './steps.ts'

/** One seeded life of a deployment, on an empty database. Answers its Tickets. */
export async function simulate(database, seed: number, steps: number) {
  const random = seeded(seed)
  // Each seed leans on other steps, so that some runs flood the queues and others see Tickets through.
  const weighted = Object.entries(STEPS).flatMap(([name, [weight]]) =>
    Array(weight * random.pick([1, 1, 3])).fill(name),
  )
  const policy = randomPolicy(random)
  const world = await World.open(database, policy)
  const run = {
    world,
    random,
    policy,
    model: new Model(),
    events: [],
    workers: [],
    evaluating: new Map(),
    paused: false,
  }
  try {
    for (let step = 1; step <= steps; step++) {
      const name = random.pick(weighted)
      try {
        run.mayResume = undefined
        await STEPS[name][1](run).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)))
        await run.model.check(world.store.db, { ...run, effects: world.effects })
      } catch (error) {
        throw new Error(`Seed ${seed}, step ${step} (${name}): ${error.message}`, { cause: error })
      }
    }
    return run.model.tables.tickets
  } finally {
    await world.store.close()
  }
}
