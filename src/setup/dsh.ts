import { existsSync } from 'node:fs'
import { copyFile, cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { configSchema } from '../config/schema.ts'
import { Fault } from '../domain/problem.ts'
import { type DshRuntime, MANIFESTS, SHIPPED_BRIDGE, SHIPPED_RUNTIME } from '../executor/agent/dsh-runtime.ts'
import { dshJob } from '../executor/agent/launch.ts'

/** Fills a draft and moves it into place. When two processes race, one move fails, and both have the folder. */
export async function installOnce(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return
  await mkdir(dirname(folder), { recursive: true })
  const draft = await mkdtemp(`${folder}.draft-`)
  try {
    await fill(draft)
    await rename(draft, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    await rm(draft, { recursive: true, force: true })
  }
}

async function installPackages(draft: string): Promise<void> {
  for (const [from, to] of Object.entries(MANIFESTS)) await copyFile(join(SHIPPED_RUNTIME, from), join(draft, to))
  // The flags override what an enclosing `npm install --global` or `npx` hands down in the environment.
  const flags = ['--prefix', draft, '--global=false', '--include=optional', '--legacy-peer-deps', '--ignore-scripts']
  const { execa } = await import('execa')
  const env = { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? process.env.SSL_CERT_FILE }
  const npm = await execa('npm', ['ci', ...flags, '--no-audit', '--no-fund'], { cwd: draft, env, reject: false })
  if (!npm.failed) return
  throw new Fault(
    `DeepSeek Harness could not be installed: ${npm.stderr.slice(-1500) || npm.shortMessage}`,
    'Check that `npm view @deepseek-ai/dsh` works with your registry and proxy, then run `dsh-superagent setup` again',
  )
}

/** Starts it with nobody to talk to. That proves the installation, and compiles it for the workers to come. */
async function firstStart(runtime: DshRuntime): Promise<void> {
  const home = await mkdtemp(join(runtime.packages, 'trial-'))
  const access = { gatewayUrl: 'http://gateway.invalid', token: 'none' }
  const { command, env } = dshJob(runtime, configSchema.parse({}).model, { cwd: home, home }, access)
  const { execa } = await import('execa')
  const started = await execa(process.execPath, command.slice(1), {
    cwd: home,
    env: { ...env, HOME: home },
    extendEnv: false,
    input: '',
    timeout: 120_000,
    reject: false,
  })
  await rm(home, { recursive: true, force: true })
  if (!started.failed) return
  await rm(runtime.bridge, { recursive: true, force: true })
  throw new Fault(
    `DeepSeek Harness does not start: ${started.stderr.slice(-1500) || started.shortMessage}`,
    `Delete ${runtime.packages} and run \`dsh-superagent setup\` again`,
  )
}

export async function installDsh(runtime: DshRuntime, progress: (line: string) => void): Promise<void> {
  if (existsSync(runtime.bridge)) return
  await installOnce(runtime.packages, (draft) => {
    progress(`Installing DeepSeek Harness (about 280 MB) into ${runtime.packages}`)
    return installPackages(draft)
  })
  await installOnce(runtime.bridge, (draft) => cp(SHIPPED_BRIDGE, draft, { recursive: true }))
  await firstStart(runtime)
}
