import { expect, test } from 'vitest'
import { openTenant } from './tenant.ts'

async function working() {
  const tenant = await openTenant()
  const screenshot = tenant.team.image(tenant.bob, Buffer.from('pixels'))
  const request = tenant.team.say(tenant.alice, '@helper see above')
  const reach = { threads: [request.id], ownThreads: [request.id] }
  return { ...tenant, screenshot, request, read: (resource, cursor) => tenant.idle.reads.read(resource, reach, cursor) }
}

const resourceIn = (text) => /resource (\S+)\]/.exec(text)[1]

test("a Thread is read page by page, each passage with its author, the agent's as nobody's", async () => {
  const { idle, team, bob, request, read, answer } = await working()
  await idle.write(answer(request, 'On it'))
  team.recall(team.reply(bob, request, 'never mind'))
  for (let n = 0; n < 60; n++) team.reply(bob, request, `detail ${n}`)
  const first = await read(request.id)
  const second = await read(request.id, first.next)
  expect(first.passages.slice(0, 3)).toMatchObject([
    { actor: { id: 'ou_alice' }, text: '@helper see above', place: 'oc_team' },
    { actor: { type: 'none' }, text: 'On it' },
    { actor: { id: 'ou_bob' }, text: 'detail 0' },
  ])
  expect([first.passages.length + second.passages.length, second.next]).toEqual([62, undefined])
})

test('an image above the request and a file in its topic are fetched by the names that their messages give', async () => {
  const { team, bob, request, read } = await working()
  team.file(bob, 'crash log.txt', Buffer.from('stack'), { replyTo: request, inTopic: true })
  const [above] = (await read(`${request.id}/before`)).passages
  expect(await read(resourceIn(above.text))).toMatchObject({
    passages: [{ actor: { id: 'ou_bob' } }],
    file: { name: expect.stringMatching(/\.png$/), mediaType: 'image/png', data: Buffer.from('pixels') },
  })
  const { passages } = await read(request.id)
  expect((await read(resourceIn(passages[1].text))).file).toMatchObject({
    name: 'crash log.txt',
    data: Buffer.from('stack'),
  })
})

test("another chat, another Ticket's topic, a wrong key and an oversized file are refused", async () => {
  const { all, team, bob, request, read } = await working()
  const elsewhere = all.reply(bob, all.say(bob, 'Salaries'), 'are confidential')
  await expect(read(elsewhere.id)).rejects.toMatchObject({ code: 'forbidden' })
  team.reply(bob, request, 'a detail')
  await expect(read(request.id, `${elsewhere.topic}:`)).rejects.toMatchObject({ code: 'invalid' })
  await expect(read('om_unknown')).rejects.toMatchObject({ code: 'not_found' })
  await expect(read(`${request.id}/img_other`)).rejects.toMatchObject({ code: 'not_found' })
  const huge = team.file(bob, 'dump', Buffer.alloc(51 * 1024 * 1024))
  await expect(read(`${huge.id}/${huge.content.file_key}`)).rejects.toMatchObject({ code: 'too_large' })
  expect(await read('acme/widgets#1')).toBeUndefined()
})
