import { expect, test } from 'vitest'
import { why } from '../../src/orchestrator/why.ts'
import { call, steps } from '../../src/standins/model/script.ts'
import { createRepository } from '../support/repository.ts'
import { startTestService } from '../support/service.ts'
import { decide, KEY, scriptedAccess } from './main-session.ts'
import { assessing, shownIn } from './scripted.ts'

/** What alice sends is an inferred candidate, and in the mode `observe` starts no worker. */
async function serviceOn(model, repository?) {
  const service = await startTestService(
    {
      model: { baseUrl: model.url },
      sources: { local: { kind: 'inbox', repository } },
      policy: { rules: [{ id: 'typos', instruction: 'Fix a typo.' }], sources: { local: { allowed: ['alice'] } } },
    },
    { env: { DEEPSEEK_API_KEY: KEY } },
  )
  const send = (id, thread) =>
    service.sources.get('local').submit({ id, thread, actor: { id: 'alice' }, text: id, addressed: false })
  return { service, send }
}

test('the service runs 8 Evals at once across Threads, and one at a time on each', async () => {
  const held = Promise.withResolvers()
  const answer = assessing()
  const running = []
  let most = 0
  let overlaps = 0
  const { model } = await scriptedAccess(async (request) => {
    const [{ id }] = shownIn(request).Thread
    if (running.includes(id)) overlaps += 1
    most = Math.max(most, running.push(id))
    await held.promise
    running.splice(running.indexOf(id), 1)
    return answer(request)
  })
  const { service, send } = await serviceOn(model)

  for (let n = 0; n < 12; n++) await send(`first ${n}`, `thread ${n}`)
  await expect.poll(() => running.length).toBe(8)
  await send('second', 'thread 0')
  await send('third', 'thread 0')
  held.resolve()

  const decisions = () => service.context.store.db.selectFrom('decisions').select('id').execute()
  await expect.poll(decisions).toHaveLength(14)
  expect({ most, overlaps }).toEqual({ most: 8, overlaps: 0 })
  const batches = model.requests.map((request) => shownIn(request).Batch.map(({ text }) => text))
  expect(batches).toContainEqual(['second', 'third'])
  expect((await why(service.context, service.sources, 'third')).summary).toMatch(/^Ignored by the Main Session/)
})

test("the Main Session reads the repository's files from the host's mirror, and nothing outside it", async () => {
  const repository = createRepository({ 'README.md': 'Teh widgets' })
  repository.write({ '../outside.txt': 'Private words' })
  const { model } = await scriptedAccess(
    steps(
      call('read_file', { path: 'README.md' }),
      call('read_file', { path: '../outside.txt' }),
      decide({ action: 'ignore', rules: [{ rule: 'typos', matches: false, reason: 'No.' }] }),
    ),
  )
  const { send } = await serviceOn(model, repository.path)
  await send('A typo in the README', 'thread')
  await expect.poll(() => model.requests).toHaveLength(3)
  const [inside, outside] = model.requests[2].results
  expect(inside).toContain('Teh widgets')
  expect(outside).toMatch(/^\{"(found|error)":/)
})
