import { randomBytes } from 'node:crypto'
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { OPERATOR } from '../config/parse.ts'
import { type GitHub, startGitHub } from '../standins/github/github.ts'
import type { Repository } from '../standins/github/repository.ts'
import { type ScriptedModel, startModel } from '../standins/model/server.ts'
import { FILES, REPOSITORY } from './repository.ts'
import { storyScript } from './script.ts'
import { ServiceProcess } from './service-process.ts'

/** All that the story is played on. Disposing of it leaves no process and no file. */
export interface Stage extends AsyncDisposable {
  github: GitHub
  repository: Repository
  model: ScriptedModel
  service: ServiceProcess
  address: { url: string; token: string }
  configFile: string
}

export async function setStage({ sandboxed }: { sandboxed: boolean }): Promise<Stage> {
  await using parts = new AsyncDisposableStack()
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'superagent-demo-')))
  parts.defer(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }))
  const github = parts.adopt(await startGitHub(), (each) => each.close())
  const repository = github.createRepository(REPOSITORY, { files: FILES, writers: ['alice'] })
  github.traffic.quota.limit = Number.MAX_SAFE_INTEGER
  const secrets = { GITHUB_TOKEN: github.token, DEMO_MODEL_KEY: randomBytes(16).toString('hex') }
  const model = parts.adopt(await startModel(storyScript(), { key: secrets.DEMO_MODEL_KEY }), (each) => each.close())

  const [configFile, stateDir] = [join(folder, 'superagent.yaml'), join(folder, 'state')]
  const settings = {
    stateDir,
    model: { baseUrl: model.url, apiKeyEnv: 'DEMO_MODEL_KEY' },
    executor: { sandbox: sandboxed ? 'on' : 'none', spare: false, minFreeDiskMb: 50 },
    sources: { github: github.sourceEntry(REPOSITORY), local: { kind: 'inbox' } },
    policy: { sources: { github: { allowed: ['alice'] }, local: { allowed: [OPERATOR] } } },
  }
  await writeFile(configFile, stringify(settings))
  const service = parts.adopt(new ServiceProcess(configFile, stateDir, secrets), (each) => each.kill('SIGTERM'))
  const address = await service.start()

  const kept = parts.move()
  return { github, repository, model, service, address, configFile, [Symbol.asyncDispose]: () => kept.disposeAsync() }
}
