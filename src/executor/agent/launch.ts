import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from '../../config/schema.ts'
import { Fault } from '../../domain/problem.ts'
import { isDeepSeek } from '../../model/dialects.ts'
import type { Job } from '../sandbox/job.ts'
import { type DshRuntime, dshRuntime } from './dsh-runtime.ts'

export interface Access {
  gatewayUrl: string
  /** Good for the gateway and the tools. */
  token: string
}

type Place = Omit<Job, 'command'>

function contextTokens(model: Config['model']): number {
  return model.contextTokens ?? (isDeepSeek(model.baseUrl) ? 1_000_000 : 128_000)
}

export function dshJob(runtime: DshRuntime, model: Config['model'], place: Place, access: Access): Job {
  if (!existsSync(runtime.bridge)) throw new Fault('DeepSeek Harness is not installed', 'Run `dsh-superagent setup`')
  const packages = realpathSync(runtime.packages)
  const settings = {
    baseUrl: access.gatewayUrl,
    model: model.worker,
    contextTokens: contextTokens(model),
    maxOutputTokens: model.maxOutputTokens,
    images: model.images,
  }
  return {
    ...place,
    command: [process.execPath, join(realpathSync(runtime.bridge), 'main.ts'), JSON.stringify(settings)],
    readable: [packages, ...(place.readable ?? [])],
    env: {
      ...place.env,
      DSH_HOME: join(place.home, '.dsh'),
      // Setup fills it. Workers can only read it.
      NODE_COMPILE_CACHE: join(packages, 'compiled'),
      SUPERAGENT_WORKER_TOKEN: access.token,
    },
  }
}

/** The command that starts the configured agent, told where the gateway is. */
export function agentJob(config: Config, place: Place, access: Access): Job {
  const { agent } = config.executor
  if (agent === 'dsh') return dshJob(dshRuntime(), config.model, place, access)
  const values = new Map([
    ['gatewayUrl', access.gatewayUrl],
    ['token', access.token],
    ['model', config.model.worker],
    ['contextTokens', String(contextTokens(config.model))],
    ['home', place.home],
    ['cwd', place.cwd],
  ])
  const fill = (text: string) => text.replaceAll(/\{\{(\w+)\}\}/g, (whole, name: string) => values.get(name) ?? whole)
  return {
    ...place,
    command: agent.command.map(fill),
    env: {
      OPENAI_BASE_URL: `${access.gatewayUrl}/v1`,
      OPENAI_API_KEY: access.token,
      OPENAI_MODEL: config.model.worker,
      ANTHROPIC_BASE_URL: access.gatewayUrl,
      ANTHROPIC_API_KEY: access.token,
      ANTHROPIC_MODEL: config.model.worker,
      ...place.env,
      ...Object.fromEntries(Object.entries(agent.env).map(([name, value]) => [name, fill(value)])),
    },
  }
}
