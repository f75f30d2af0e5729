import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Config, configSchema } from '../config/schema.ts'
import type { Check } from '../domain/problem.ts'
import { bootAgent } from '../executor/agent/agent.ts'
import { dshRuntime } from '../executor/agent/dsh-runtime.ts'
import type { Job } from '../executor/sandbox/job.ts'
import { createSandbox, type Sandbox } from '../executor/sandbox/sandbox.ts'
import type { Secrets } from '../support/secrets.ts'
import { checkModel } from './check-model.ts'
import { check } from './check.ts'
import { installDsh } from './dsh.ts'
import { type Dialogue, installSystemPackages } from './system-packages.ts'

type Trial = (parts: { sandbox: Sandbox; config: Config; job: Omit<Job, 'command'> }) => Promise<string>

/** Tries something in a sandbox with these settings, apart from the state of a service that may be running. */
async function tryOut(settings: Config | undefined, secrets: Secrets | undefined, trial: Trial): Promise<string> {
  const stateDir = await realpath(await mkdtemp(join(tmpdir(), 'dsh-superagent-')))
  const config = { ...(settings ?? { ...configSchema.parse({}), file: join(stateDir, 'superagent.yaml') }), stateDir }
  const job = { cwd: join(stateDir, 'directory'), home: join(stateDir, 'home'), allow: config.executor.network?.allow }
  const sandbox = createSandbox({ config, secrets })
  try {
    await mkdir(job.cwd)
    return await trial({ sandbox, config, job })
  } finally {
    await sandbox.close()
    await rm(stateDir, { recursive: true, force: true })
  }
}

const runCommand: Trial = async ({ sandbox, config, job }) => {
  if (config.executor.sandbox === 'none') return 'off (`executor.sandbox: none`): workers can do all that you can'
  const { code, stdout, stderr } = await sandbox.run({ ...job, command: ['git', '--version'] })
  if (code !== 0) throw new Error(`git does not run in the sandbox: ${stderr}`)
  return `ran ${stdout.trim()}`
}

const startAgent: Trial = async (parts) => {
  await bootAgent({ ...parts, gatewayUrl: 'http://gateway.invalid', token: 'none' })
  return 'started and answered'
}

export interface SetupOptions extends Dialogue {
  config?: Config
  /** Also tries the sandbox for real, which takes half a second. Default: true. */
  trySandbox?: boolean
}

/** Installs what workers need and is missing. */
export async function setup(options: SetupOptions): Promise<Check[]> {
  const { config, trySandbox = true } = options
  const checks = []
  if ((config?.executor.agent ?? 'dsh') === 'dsh') {
    checks.push(await check('DeepSeek Harness', () => installDsh(dshRuntime(), (line) => options.progress(line))))
  }
  if (config?.executor.sandbox !== 'none') {
    const ready = async () => {
      await installSystemPackages(options)
      // A private registry's token is for `doctor` to check.
      return trySandbox ? tryOut(config, undefined, runCommand) : undefined
    }
    checks.push(await check('Sandbox', ready))
  }
  return checks
}

/** The live checks of `doctor` for all that a worker runs on. It installs nothing. */
export async function checkRuntime(config: Config, secrets: Secrets): Promise<Check[]> {
  const perRepository = Object.values(config.executor.repositories).flatMap(({ model }) => model ?? [])
  const models = new Set([config.model.worker, config.model.orchestrator, ...perRepository])
  const answering = Promise.all([...models].map((model) => checkModel(config.model, secrets, model)))
  const sandbox = await check('Sandbox', () => tryOut(config, secrets, runCommand))
  const agent = sandbox.ok ? [await check('Agent', () => tryOut(config, secrets, startAgent))] : []
  return [sandbox, ...agent, ...(await answering)]
}
