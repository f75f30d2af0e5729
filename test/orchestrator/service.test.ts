import { expect, test } from 'vitest'
import { why } from '../../src/orchestrator/why.ts'
import { startTestService } from '../support/service.ts'
import { KEY, scriptedAccess } from './main-session.ts'
import { assessing, shownIn } from './scripted.ts'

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
  const service = await startTestService(
    {
      model: { baseUrl: model.url },
      sources: { local: { kind: 'inbox' } },
      policy: { rules: [{ id: 'typos', instruction: 'Fix a typo.' }], sources: { local: { allowed: ['alice'] } } },
    },
    { env: { DEEPSEEK_API_KEY: KEY } },
  )
  const send = (id, thread) =>
    service.sources.get('local').submit({ id, thread, actor: { id: 'alice' }, text: id, addressed: false })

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
