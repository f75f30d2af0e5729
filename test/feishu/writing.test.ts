import { expect, test } from 'vitest'
import { RetryLater, WriteRejected } from '../../src/sources/contract.ts'
import { HOUR, openTenant } from './tenant.ts'

async function asked() {
  const tenant = await openTenant()
  return { ...tenant, request: tenant.team.say(tenant.alice, '@helper fix it') }
}

test('a receipt is one reaction, and one that Feishu declines holds nothing up', async () => {
  const { idle, feishu, host, request, answer } = await asked()
  const receipt = answer(request, '', { content: { type: 'receipt' } })
  await idle.write(receipt)
  await idle.write({ ...receipt, doubtful: true })
  expect(request.reactions).toEqual(['OnIt'])
  feishu.scopes.delete('im:message.reactions:write_only')
  expect(await idle.write(receipt)).toEqual({})
  expect(host.problems.get('receipts').message).toContain('reactions:write_only')
})

test('an answer is Markdown in the topic, and in a direct chat a plain reply', async () => {
  const { idle, feishu, alice, request, answer } = await asked()
  const { externalId } = await idle.write(answer(request, '**Done**'))
  const direct = feishu.direct(alice).say(alice, 'Hello')
  await idle.write(answer(direct, 'Hi'))
  const [inGroup, inDirect] = feishu.sent()
  expect(inGroup).toMatchObject({ id: externalId, type: 'post', text: '**Done**', topic: expect.any(String) })
  expect([inGroup.root.id, inDirect.parent.id, inDirect.topic]).toEqual([request.id, direct.id, undefined])
})

test('an answer pings nobody', async () => {
  const { idle, feishu, request, answer } = await asked()
  await idle.write(answer(request, '<at user_id="all"></at> <AT id=ou_bob></AT> @_all <atom>'))
  expect(feishu.sent()[0].text).not.toMatch(/<at\s|@_all/i)
  expect(feishu.sent()[0].text).toContain('<atom>')
})

test('80,000 characters arrive whole, once, through a failure halfway', async () => {
  const { idle, feishu, request, answer } = await asked()
  const lines = Array.from({ length: 4000 }, (_, n) => `"行 ${n}"`.padEnd(19, '.'))
  const write = answer(request, lines.join('\n'))
  const interrupted = idle.write(write)
  await expect.poll(() => feishu.sent().length).toBeGreaterThan(0)
  feishu.faults.fail(/reply/, { afterTaking: true })
  await interrupted.catch(() => {})
  await idle.write({ ...write, doubtful: true })
  expect(feishu.sent().flatMap(({ text }) => text.split('\n'))).toEqual(lines)
})

test.for([
  ['in a topic', (tenant) => tenant.request],
  ['in a direct chat', ({ feishu, alice }) => feishu.direct(alice).say(alice, 'Hello')],
])('a write taken %s before a failure is found there once Feishu has forgotten its uuid', async ([, requestOf]) => {
  const tenant = await asked()
  const { idle, feishu, skip, answer } = tenant
  const request = requestOf(tenant)
  const text = (count) => `## Fixed **${count}**\n\n1. See [the PR](https://example.com/1)\n\n\`\`\`js\nrun()\n\`\`\``
  const [taken, lost] = [answer(request, text(3)), answer(request, text(4))]
  feishu.faults.fail(/reply/, { afterTaking: true })
  await expect(idle.write(taken)).rejects.toThrow('HTTP 502')
  skip(2 * HOUR)
  expect(await idle.write({ ...taken, doubtful: true })).toEqual({ externalId: feishu.sent()[0].id })
  await idle.write({ ...lost, doubtful: true })
  expect(feishu.sent().map((message) => message.text)).toEqual([text(3), text(4)])
})

test('formatting that Feishu refuses is sent plainly, and what its filter refuses is masked', async () => {
  const { idle, feishu, request, answer } = await asked()
  await idle.write(answer(request, '![chart](https://example.com/chart.png)'))
  feishu.faults.fail(/reply/, { code: 230028 })
  await idle.write(answer(request, 'Ask bob@example.com or 13812345678'))
  expect(feishu.sent().map(({ type, text }) => [type, text])).toEqual([
    ['text', '![chart](https://example.com/chart.png)'],
    ['text', 'Ask bob[@]example.com or 138****5678'],
  ])
})

test('where there can be no topic, or the request is gone, the answer still reaches the chat', async () => {
  const { idle, feishu, team, request, answer } = await asked()
  feishu.faults.fail(/reply/, { code: 230071 })
  await idle.write(answer(request, 'One'))
  team.recall(request)
  await idle.write(answer(request, 'Two'))
  expect(feishu.sent().map(({ text, parent, topic }) => [text, parent?.id, topic])).toEqual([
    ['One', request.id, undefined],
    ['Two', undefined, undefined],
  ])
})

test('a rate limit asks for a pause, a closed chat rejects, and a missing scope is tried again', async () => {
  const { idle, feishu, team, request, answer } = await asked()
  const failure = () => idle.write(answer(request, 'Done')).catch((error) => error)
  feishu.faults.rateLimit(/reply/)
  feishu.faults.fail(/reply/, { code: 230020 })
  expect(await failure()).toMatchObject({ afterMs: 1000 })
  expect(await failure()).toBeInstanceOf(RetryLater)
  feishu.scopes.delete('im:message:send_as_bot')
  expect(await failure()).toMatchObject({ fix: expect.stringContaining('scopes') })
  team.chat.hasBot = false
  expect(await failure()).toBeInstanceOf(WriteRejected)
})

test('a node that may no longer write sends nothing', async () => {
  const { idle, feishu, request, answer } = await asked()
  const write = answer(request, 'Done', { signal: AbortSignal.abort() })
  await expect(idle.write(write)).rejects.toThrow('aborted')
  await expect(idle.write({ ...write, content: { type: 'receipt' } })).rejects.toThrow('aborted')
  expect([feishu.sent(), request.reactions]).toEqual([[], []])
})

test.for([230050, 230054, 230072, 230111])('an answer that %i refuses in its place reaches the chat', async (code) => {
  const { idle, feishu, team, alice, answer } = await openTenant()
  feishu.faults.fail(/reply/, { code })
  await idle.write(answer(team.say(alice, '@helper hi'), 'Hello'))
  expect(feishu.sent()).toMatchObject([{ text: 'Hello', chat: { id: 'oc_team' } }])
})
