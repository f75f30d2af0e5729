import { onTestFinished, vi } from 'vitest'
import { configSchema } from '../../src/config/schema.ts'
import { ProblemBoard } from '../../src/engine/problem-board.ts'
import { createOrchestrator } from '../../src/orchestrator/orchestrator.ts'
import { call } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { createLog } from '../../src/support/log.ts'
import { Secrets } from '../../src/support/secrets.ts'
import { sqliteDatabase } from '../support/sqlite.ts'
import { policyWith, threadNamed, World } from '../support/world.ts'
import { assessing, shownIn } from './scripted.ts'

export const KEY = 'sk-a-key-for-tests'
export const CHAT = { thread: 'chat-1' }
export const WORK = { action: 'accept', title: 'Fix it', scope: 'Fix the parser.' }

/** A call of `decide` with one answer for each object, by default about `m1`. */
export function decide(...answers) {
  return call('decide', { answers: answers.map((each) => ({ triggers: ['m1'], reason: 'As scripted.', ...each })) })
}

/** A scripted model, with the configuration and the key that reach it. */
export async function scriptedAccess(script = assessing(), settings = {}, env = { DEEPSEEK_API_KEY: KEY }) {
  const model = await startModel(script, { key: KEY })
  onTestFinished(() => model.close())
  const config = configSchema.parse({ ...settings, model: { baseUrl: model.url, ...settings.model } })
  return { model, config, secrets: new Secrets((variable) => env[variable]) }
}

/** The real Main Session, engine and store on a `World`'s clock. An Eval runs when `evaluate` is called. */
export async function mainSession({ script, policy = policyWith(), settings, env, readFile, database } = {}) {
  const { model, config, secrets } = await scriptedAccess(script, settings, env)
  const own = database ?? sqliteDatabase()
  const world = await World.open(own, policy)
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => world.now)
  const { store, engine } = world
  const log = createLog(secrets, 'silent')
  const problems = new ProblemBoard(store, engine, secrets, log)
  onTestFinished(async () => {
    clock.mockRestore()
    await problems.refresh()
    await store.close()
    if (!database) own.discard()
  })
  const context = { config: () => config, secrets, log, store, engine, problems }
  const orchestrator = createOrchestrator(context, readFile)
  const evaluate = (thread = CHAT.thread, signal = new AbortController().signal) =>
    orchestrator.evaluate(threadNamed(thread), signal)
  return {
    world,
    model,
    context,
    evaluate,
    /** Sends a message and runs its Thread's Eval. */
    hear: async (from, text, more = CHAT) => {
      const id = await world.send(from, text, more)
      await evaluate(more.thread ?? 'issue-1')
      return id
    },
    shown: () => shownIn(model.requests.at(-1)),
    evals: () => store.db.selectFrom('evals').selectAll().orderBy('id').execute(),
    problems: async () => {
      await problems.refresh()
      return store.db.selectFrom('problems').selectAll().execute()
    },
  }
}
