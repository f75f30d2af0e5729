import type { Config } from '../config/schema.ts'
import type { RepositoryRef } from '../domain/trigger.ts'

export interface WorkSettings {
  prepare: string | undefined
  env: Record<string, string>
  allow: string[] | undefined
  model: string
  prompts: Config['prompts']
}

/** The settings for work in a repository: `SOURCE:NAME` goes over `NAME`, and that over the general ones. */
export function settingsFor({ executor, model, prompts }: Config, repository: RepositoryRef | null): WorkSettings {
  const entry = (key: string) =>
    Object.entries(executor.repositories).find(([each]) => each.toLowerCase() === key.toLowerCase())?.[1]
  const byName = repository ? entry(repository.name) : undefined
  const bySource = repository ? entry(`${repository.source}:${repository.name}`) : undefined
  return {
    prepare: bySource?.prepare ?? byName?.prepare ?? executor.prepare,
    env: { ...executor.env, ...byName?.env, ...bySource?.env },
    allow: bySource?.network?.allow ?? byName?.network?.allow ?? executor.network?.allow,
    model: bySource?.model ?? byName?.model ?? model.worker,
    prompts: { ...prompts, ...byName?.prompts, ...bySource?.prompts },
  }
}

/** A Session can be resumed only by the agent that began it. */
export function agentName({ executor: { agent } }: Config): string {
  return agent === 'dsh' ? agent : agent.command.join(' ')
}
