import { collectDefaultMetrics, Gauge, Registry } from 'prom-client'
import { dayOf } from '../domain/usage.ts'
import { listProblems } from '../store/queries/problems.ts'
import { usageOn } from '../store/queries/usage.ts'
import { countQueued, countRunningEvals, countStages, countUnsent } from '../store/reads/figures.ts'
import type { Served } from './handler.ts'

/** Every figure is read when it is asked for, so nothing is counted on an event's way in. */
export function createMetrics({ store, engine, executor }: Served): Registry {
  const { db } = store
  const registry = new Registry()
  collectDefaultMetrics({ register: registry })

  const gauge = (name: string, help: string, read: () => Promise<number> | number) =>
    new Gauge({
      name: `superagent_${name}`,
      help,
      registers: [registry],
      async collect() {
        this.set(await read())
      },
    })
  const gaugeBy = (label: string, name: string, help: string, read: () => Promise<object>) =>
    new Gauge({
      name: `superagent_${name}`,
      help,
      labelNames: [label],
      registers: [registry],
      async collect() {
        for (const [key, value] of Object.entries(await read())) this.set({ [label]: key }, value)
      },
    })

  gaugeBy('stage', 'open_tickets', 'Open Tickets, up to 1,000 a stage', () => countStages(db))
  gaugeBy('type', 'tokens_today', 'Tokens used since midnight UTC', () => usageOn(db, dayOf(Date.now())))
  gauge('queued_triggers', 'Triggers that wait for a Decision, up to 1,000', () => countQueued(db))
  gauge('running_evals', 'Evals under way', () => countRunningEvals(db))
  gauge('unsent_writes', 'Writes in the outbox, up to 1,000', () => countUnsent(db))
  gauge('workers', "This node's running workers", () => executor.load().working)
  gauge('worker_slots', 'How many workers this node may run', () => executor.load().slots)
  gauge('problems', 'System problems', async () => (await listProblems(db)).length)
  gauge('paused', '1 while paused', async () => Number((await engine.controls()).paused))
  return registry
}
