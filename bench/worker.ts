import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { dshRuntime } from '../src/executor/agent/dsh-runtime.ts'
import { bash, call, say, steps } from '../src/standins/model/script.ts'
import { type ScriptedModel, startModel } from '../src/standins/model/server.ts'
import { scratchFolder } from './harness/folders.ts'
import { inTurns, median, type Sampler, until } from './harness/measure.ts'
import { AGENT, processesBelow, quiet } from './harness/processes.ts'
import type { Row } from './harness/report.ts'
import { type Service, startService } from './harness/service.ts'
import { request, textNumbered, ticketThread } from './harness/traffic.ts'

/** The first round makes the repository's mirror, and the baseline's profile and compile cache. */
const TURNS = { warmUp: 1, rounds: 5 }
const FILES_IN_A_FOLDER = 25
const LINES_IN_A_FILE = 20

async function makeRepository(folder: string, files: number): Promise<void> {
  for (let n = 0; n < files; n++) {
    const parent = join(folder, `part-${Math.floor(n / FILES_IN_A_FOLDER)}`)
    mkdirSync(parent, { recursive: true })
    const lines = Array.from({ length: LINES_IN_A_FILE }, (_, line) => textNumbered(n * LINES_IN_A_FILE + line))
    writeFileSync(join(parent, `file-${n}.txt`), lines.join('\n'))
  }
  const git = execa({ cwd: folder })
  await git`git init --initial-branch main`
  await git`git add .`
  await git`git -c user.name=bench -c user.email=bench@example.com -c commit.gpgSign=false commit --quiet -m Start`
  await git`git gc --quiet`
}

/** The time from the start of `run` to the first request that the model gets during it. */
async function timeToModel(model: ScriptedModel, run: () => Promise<unknown>): Promise<number> {
  model.requests.length = 0
  const started = performance.now()
  await run()
  assert(model.requests[0], 'The model was never asked')
  return model.requests[0].at - started
}

function bareDsh(model: ScriptedModel, folder: string): Sampler {
  const command = join(dshRuntime().packages, 'node_modules/@deepseek-ai/dsh/lib/bin.js')
  const env = {
    DSH_HOME: join(folder, 'home'),
    DSH_TELEMETRY_DISABLED: '1',
    DEEPSEEK_BASE_URL: model.url,
    DEEPSEEK_API_KEY: 'none',
    NODE_COMPILE_CACHE: join(folder, 'compiled'),
  }
  const options = { cwd: folder, env, stdin: 'ignore', timeout: 60_000 } as const
  return (n) => {
    model.script = () => say('Done.')
    return timeToModel(model, () =>
      execa(process.execPath, [command, '--profile', 'headless', textNumbered(n)], options),
    )
  }
}

/** The worker's first step counts its files, which shows that the whole checkout was there. */
function worker(model: ScriptedModel, service: Service, files: number, spare: boolean): Sampler {
  const counting = bash('echo "$(find . -name "file-*.txt" | wc -l) files"')
  async function settled() {
    await quiet(service.pid)
    await until(
      'only the spare is left, if one is kept',
      () => processesBelow(service.pid, AGENT).length > 0 === spare,
      100,
    )
    await quiet(service.pid)
  }
  return async (n) => {
    model.script = steps(counting, call('report', { status: 'ready', summary: 'Counted.' }))
    await settled()
    const ms = await timeToModel(model, async () => {
      await service.api.submit(request(`request-${n}`, ticketThread(n), n))
      await until('the Ticket has ended', () => service.count(`tickets where outcome = 'completed'`) > n, 50)
    })
    assert.match(model.requests.at(-1)?.results[0] ?? '', new RegExp(`\\b${files} files`))
    await settled()
    return ms
  }
}

export default async function firstModelRequest(): Promise<Row[]> {
  await using parts = new AsyncDisposableStack()
  const model = parts.adopt(await startModel(() => say('Done.')), (each) => each.close())
  const bare = bareDsh(model, parts.use(scratchFolder()).path)
  const rows: Row[] = []
  for (const files of [50, 5000]) {
    await using round = new AsyncDisposableStack()
    const repository = round.use(scratchFolder()).path
    await makeRepository(repository, files)
    const started = async (spare: boolean) => {
      const service = await startService(round.use(scratchFolder()).path, {
        model: { baseUrl: model.url, apiKeyEnv: null },
        executor: { sandbox: 'on', spare },
        sources: { local: { kind: 'inbox', repository } },
      })
      return worker(model, round.use(service), files, spare)
    }
    const taken = await inTurns(TURNS, { spare: await started(true), cold: await started(false), bare })
    const common = { unit: 'ms', baseline: { name: 'bare dsh', figure: median(taken.bare) } }
    const what = `Request to the first model request, ${files.toLocaleString('en-US')} files`
    rows.push(
      { what, ...common, figure: median(taken.spare), target: { atMost: 0.5 } },
      { what: 'The same, with no spare', ...common, figure: median(taken.cold) },
    )
  }
  return rows
}
