import { expect, test } from 'vitest'
import { Transcript } from '../../src/executor/transcript.ts'
import { Executor } from '../../src/executor/executor.ts'
import { startTestService } from '../support/service.ts'

async function start() {
  const { context, sources } = await startTestService({})
  return { context, transcript: new Transcript(context, 't-1'), executor: new Executor(context, sources) }
}

test('a secret that an agent streams in pieces is masked, and a reader hears of it and polls on', async () => {
  const { context, transcript, executor } = await start()
  const heard: string[] = []
  executor.onTranscript((id) => heard.push(id))
  context.secrets.conceal('canary-secret')
  const { next } = await executor.transcript('t-1')
  for (const text of ['It is can', 'ary-sec', 'ret.'])
    transcript.see({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })
  await expect.poll(() => heard).toEqual(['t-1'])

  const page = await executor.transcript('t-1', next)
  expect(page.items).toMatchObject([{ kind: 'message', text: 'It is [secret].' }])
  expect(await executor.transcript('t-1', page.next)).toEqual({ items: [], next: page.next })
  await expect(executor.transcript('t-1', 'soon')).rejects.toThrow('not a cursor')
})

test('a transcript keeps its newest four million characters', async () => {
  const { transcript, executor } = await start()
  for (let i = 0; i < 300; i++) transcript.add({ kind: 'host', text: `${i} ${'x '.repeat(10_000)}end` })
  await transcript.flush()

  const { items } = await executor.transcript('t-1', '0', 1000)
  expect(JSON.stringify(items).length).toBeLessThan(4_020_000)
  expect(items.length).toBeGreaterThan(240)
  expect((await executor.transcript('t-1', undefined, 1)).items[0].text).toMatch(/^299 x.*characters left out.*end$/s)
})
