import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { folderOf } from '../../src/executor/directory/folder.ts'
import { bash, call, type Script } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { openAttentions } from '../../src/store/queries/attentions.ts'
import { latestHistory } from '../../src/store/queries/history.ts'
import { inputsOfTrigger } from '../../src/store/queries/inputs.ts'
import { findTicket } from '../../src/store/queries/tickets.ts'
import { latestWritesOf } from '../../src/store/queries/writes.ts'
import { assessing } from '../orchestrator/scripted.ts'
import { createRepository } from '../support/repository.ts'
import { scratchFolder, startTestService } from '../support/service.ts'

export const MODEL_KEY = 'canary-model-key-1234'

export const report = (status: string, summary = 'All done.', more = {}) => call('report', { status, summary, ...more })
export const publish = (more = {}) => call('publish', { title: 'Fix it', body: 'Fixes it.', ...more })
export const commit = (file: string, text: string) =>
  bash(`mkdir -p "$(dirname ${file})" && echo '${text}' >${file} && git add -A && git commit -qm 'Write ${file}'`)

/** A step that holds the turn open until `open` is called. */
export function gate(reply) {
  const [reached, opened] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const step = async () => {
    reached.resolve()
    await opened.promise
    return reply
  }
  onTestFinished(() => opened.resolve())
  return { step, reached: reached.promise, open: opened.resolve }
}

/** What a test wants to know of one Ticket. */
function watch(service, id) {
  const { db } = service.context.store
  const read = async () => (await findTicket(db, id))!
  const happenings = async () => (await latestHistory(db, id, 1000)).map(({ happening }) => happening)
  return {
    id,
    read,
    folder: () => folderOf(join(service.folder, 'state'), id),
    until: (wanted) => expect.poll(read).toMatchObject(wanted),
    /** Waits for the Ticket to end after that many turns. */
    ended: (turns = 1) => expect.poll(read).toMatchObject({ state: 'ended', turns }),
    attentions: () => openAttentions(db, id),
    refusals: async () => (await happenings()).flatMap((each) => (each.type === 'refused' ? each.reason : [])),
    messages: async () =>
      (await latestWritesOf(db, id, 1000)).flatMap(({ content }) => (content.type === 'message' ? content.text : [])),
  }
}

let events = 0

/** The service with a scripted model and an inbox on a local repository, where alice may ask and mallory may not. */
export async function startTeam(
  script: Script,
  {
    repository = createRepository(),
    settings = {},
    env = { DEEPSEEK_API_KEY: MODEL_KEY },
    folder = scratchFolder(),
    assess = () => ({}),
  } = {},
) {
  /** The requests of workers, without those of the Main Session. */
  const requests = []
  const model = await startModel(
    assessing(assess, (request) => {
      if (request.tools.includes('bash')) requests.push(request)
      return script(request)
    }),
  )
  onTestFinished(() => model.close())
  const configuration = (more) => ({
    model: { baseUrl: model.url },
    ...more,
    sources: { local: { kind: 'inbox', repository: repository?.path }, ...more.sources },
    policy: { ...more.policy, sources: { local: { allowed: ['alice'] }, ...more.policy?.sources } },
  })
  const service = await startTestService(configuration(settings), { env, folder })
  const send = (text: string, { thread = 'one', actor = 'alice', addressed = true } = {}) =>
    service.post('/api/sources/local/events', { id: `e${++events}`, thread, actor: { id: actor }, text, addressed })
  return {
    service,
    model,
    repository,
    requests,
    send,
    reconfigure: (changed) => service.reconfigure(configuration(changed)),
    watch: (id) => watch(service, id),
    async restart(next: Script) {
      await service.stop()
      return startTeam(next, { repository, settings, env, folder })
    },
    /** The tool results of the latest request's conversation. */
    results: () => requests.at(-1).results,
    problems: async () => (await service.get('/api/status')).problems,
    async ask(text: string, options = {}) {
      const { triggerId } = await send(text, options)
      const inputs = () => inputsOfTrigger(service.context.store.db, triggerId)
      await expect.poll(inputs).not.toEqual([])
      return watch(service, (await inputs())[0].ticketId)
    },
  }
}
