import { pause } from '../../src/support/backoff.ts'

const PATIENCE_MS = 120_000

/** Milliseconds on a clock that all processes of a machine share. */
export const clock = () => Number(process.hrtime.bigint()) / 1e6

export function quantile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)]
  if (value === undefined) throw new Error('Nothing was measured')
  return value
}

export const median = (values: number[]) => quantile(values, 0.5)

export async function timed(run: () => Promise<unknown>): Promise<number> {
  const started = clock()
  await run()
  return clock() - started
}

/** Answers a sample, given its number. */
export type Sampler = (round: number) => Promise<number>

export async function samples(rounds: number, sample: Sampler): Promise<number[]> {
  const taken: number[] = []
  for (let round = 0; round < rounds; round++) taken.push(await sample(round))
  return taken
}

/** The contenders take turns, so that whatever else the machine does falls on all alike. */
export async function inTurns<Name extends string>(
  { rounds, warmUp = 0 }: { rounds: number; warmUp?: number },
  contenders: Record<Name, Sampler>,
): Promise<Record<Name, number[]>> {
  const all = Object.entries<Sampler>(contenders).map(([name, sample]) => ({ name, sample, taken: [] as number[] }))
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const { sample, taken } of all) taken.push(await sample(round))
  }
  return Object.fromEntries(all.map(({ name, taken }) => [name, taken.slice(warmUp)])) as Record<Name, number[]>
}

export async function until<Value>(what: string, check: () => Value | Promise<Value>, everyMs = 5) {
  const deadline = clock() + PATIENCE_MS
  while (clock() < deadline) {
    const value = await check()
    if (value) return value
    await pause(everyMs)
  }
  throw new Error(`Gave up waiting until ${what}`)
}
