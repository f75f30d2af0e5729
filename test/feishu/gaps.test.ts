import { expect, test } from 'vitest'
import { HOUR, MINUTE, NO_POLLING, openTenant } from './tenant.ts'

test('an event, a recovery and a poll give the same Triggers for the same messages', async () => {
  async function triggersBy(way) {
    const { start, stop, feishu, host, team, alice, bob, triggerOf } = await openTenant(
      way === 'poll' ? {} : NO_POLLING,
    )
    await start()
    const request = team.say(alice, '@helper fix the page')
    await triggerOf(request)
    await triggerOf(team.reply(alice, request, 'please'))
    host.subscribe(request.id)
    if (way === 'recovery') await stop()
    if (way === 'poll') feishu.socket.hold()
    const messages = [
      team.say(alice, 'on mobile'),
      team.image(alice, Buffer.from('png')),
      team.reply(bob, request, 'cc @alice'),
      team.forward(alice, [request]),
      team.say(bob, '@helper and this', { replyTo: team.say(bob, 'It is slow') }),
    ]
    if (way === 'recovery') await start()
    const triggers = await Promise.all(messages.map(triggerOf))
    return triggers.map((trigger, index) => ({ ...trigger, at: trigger.at - messages[index].at }))
  }
  const live = await triggersBy('event')
  expect(await triggersBy('recovery')).toEqual(live)
  expect(await triggersBy('poll')).toEqual(live)
})

test('an event is acknowledged only once it is durable', async () => {
  const { start, feishu, host, team, alice } = await openTenant(NO_POLLING)
  await start()
  host.failingCommits = 1
  const message = team.say(alice, '@helper fix it')
  await expect.poll(() => feishu.socket.failed).toBe(1)
  expect([feishu.socket.acknowledged, host.events.length, host.problems.has('events')]).toEqual([0, 0, true])
  feishu.replay(message)
  await expect.poll(() => feishu.socket.acknowledged).toBe(1)
  expect([host.events.length, host.problems.size]).toEqual([1, 0])
})

test('an event sent again ten hours and a restart later is no second Trigger', async () => {
  const { start, skip, feishu, host, team, alice } = await openTenant(NO_POLLING)
  await start()
  const message = team.say(alice, '@helper fix it')
  await expect.poll(() => feishu.socket.acknowledged).toBe(1)
  skip(10 * HOUR)
  await start()
  feishu.replay(message)
  await expect.poll(() => feishu.socket.acknowledged).toBe(2)
  expect(host.events).toHaveLength(1)
})

test('an event from before the first start is no Trigger', async () => {
  const { start, skip, feishu, team, alice, reasonFor } = await openTenant(NO_POLLING)
  const message = team.say(alice, '@helper fix it')
  skip(HOUR)
  await start()
  feishu.replay(message)
  expect(await reasonFor(message)).toContain('before the first start')
})

test('a socket that goes silent is noticed, shown and replaced, and the gap is recovered', async () => {
  const tenant = await openTenant({ ...NO_POLLING, pingTimeoutSeconds: 0.5 }, { pingSeconds: 0.6 })
  const { start, feishu, host, team, alice, triggerOf } = tenant
  await start()
  feishu.faults.fail(/ws\/endpoint/, { times: Infinity })
  feishu.socket.silence()
  const message = team.say(alice, '@helper fix it')
  await expect.poll(() => host.problems.get('connection')?.message).toContain('long connection is down')
  feishu.faults.clear()
  await triggerOf(message)
  await expect.poll(() => host.problems.size).toBe(0)
})

test('reconnecting outlasts failures of the token and the endpoint, even those that end the SDK', async () => {
  const { launch, feishu, host, team, alice, triggerOf } = await openTenant()
  feishu.faults.fail(/ws\/endpoint/, { code: 1, status: 200 })
  feishu.faults.fail(/ws\/endpoint/)
  feishu.faults.fail(/tenant_access_token/, { times: 2 })
  launch()
  await expect.poll(() => feishu.socket.connected).toBe(true)
  await triggerOf(team.say(alice, '@helper fix it'))
  await expect.poll(() => host.problems.size).toBe(0)
})

test('after downtime, mentions are found in old and new topics, other groups and direct chats, in order', async () => {
  const tenant = await openTenant({ ...NO_POLLING, otherGroups: 'mentions' })
  const { start, stop, skip, feishu, host, team, alice, bob, triggerOf, reasonFor } = tenant
  await start()
  const direct = feishu.direct(alice)
  await triggerOf(direct.say(alice, 'Hello'))
  const old = team.say(bob, 'An old matter')
  await reasonFor(team.reply(bob, old, 'still open'))
  skip(48 * HOUR)
  const recent = team.say(bob, 'A matter of today')
  skip(HOUR)
  await start()
  await stop()
  const inTeam = [team.reply(alice, old, '@helper one'), team.say(alice, '@helper two')]
  for (let n = 0; n < 120; n++) team.say(bob, `chatter ${n}`)
  inTeam.push(team.reply(alice, recent, '@helper three'))
  const elsewhere = [direct.say(alice, 'four'), feishu.group('new').say(alice, '@helper five')]
  skip(40 * 24 * HOUR)
  await start()
  for (const message of [...inTeam, ...elsewhere]) await triggerOf(message)
  const taken = host.events.filter(({ reception }) => reception.place === team.id)
  expect(taken.map(({ id }) => id)).toEqual(inTeam.map(({ id }) => id))
})

test('after a gap, a direct chat that was silent for months is read too, though it is not polled', async () => {
  const { start, stop, skip, feishu, host, alice, triggerOf } = await openTenant()
  await start()
  const direct = feishu.direct(alice)
  await triggerOf(direct.say(alice, 'Hello'))
  skip(90 * 24 * HOUR)
  await expect.poll(async () => Object.keys(await host.positions('sent:'))).toEqual([])
  feishu.faults.requests.length = 0
  const reads = (chat) => feishu.faults.requests.filter((each) => each.includes(`container_id=${chat}`)).length
  for (const polls of [1, 2]) {
    skip(24 * HOUR)
    await expect.poll(() => reads('oc_team')).toBeGreaterThanOrEqual(polls)
  }
  expect(reads(direct.id)).toBe(0)
  await stop()
  const message = direct.say(alice, 'Are you there?')
  await start()
  await triggerOf(message)
})

test('after a gap, a mention is found in an old topic that was never heard of', async () => {
  const { start, stop, skip, team, alice, bob, triggerOf } = await openTenant()
  const old = team.say(bob, 'An old matter')
  for (let n = 0; n < 120; n++) team.say(bob, `chatter ${n}`)
  skip(60 * 24 * HOUR)
  await start()
  await stop()
  const message = team.reply(alice, old, '@helper is this still so?')
  skip(HOUR)
  await start()
  expect(await triggerOf(message)).toMatchObject({ addressed: true, threads: [{ key: old.id }] })
})

test('the search of old topics is bounded, and after another gap it waits, even through a restart', async () => {
  const { start, stop, skip, feishu, host, team, alice, bob, triggerOf } = await openTenant()
  const replies = Array.from({ length: 210 }, (_, n) => team.reply(bob, team.say(bob, `matter ${n}`), 'Noted'))
  skip(60 * 24 * HOUR)
  const reads = () => feishu.faults.requests.filter((each) => each.includes('container_id_type=thread')).length
  const gap = () => host.position('gap:oc_team')
  await start()
  expect(await gap()).toBeUndefined()
  await start()
  await expect.poll(gap).toMatchObject({ since: null })
  expect(reads()).toBe(200)

  await stop()
  const message = team.reply(alice, replies.at(-1), '@helper look')
  skip(HOUR)
  await start()
  await start()
  expect(reads()).toBe(200)
  skip(6 * HOUR)
  await triggerOf(message)
})

test('polling slows as a topic ages', async () => {
  const { start, skip, feishu, host, team, alice, triggerOf } = await openTenant({
    chats: { oc_team: 'mentions' },
    pollSeconds: 0.001,
  })
  await start()
  const request = team.say(alice, '@helper fix it')
  await triggerOf(team.reply(alice, request, 'please'))
  host.subscribe(request.id)
  let rounds = 0
  const subscribedThreads = host.subscribedThreads.bind(host)
  const day = Promise.withResolvers()
  host.subscribedThreads = (since) => {
    skip(2 * MINUTE)
    if (++rounds === 720) day.resolve()
    return subscribedThreads(since)
  }
  feishu.faults.requests.length = 0
  await day.promise
  const polls = feishu.faults.requests.filter((each) => each.includes('container_id_type=thread')).length
  expect(polls).toBeGreaterThan(24)
  expect(polls).toBeLessThan(80)
})

test('what has long been quiet is forgotten, but not the topic of an open Ticket', async () => {
  const { start, skip, host, team, alice, triggerOf } = await openTenant()
  await start()
  const [kept, forgotten] = ['one', 'two'].map((text) =>
    team.reply(alice, team.say(alice, `@helper ${text}`), 'please'),
  )
  await triggerOf(forgotten)
  host.subscribe(kept.root.id)
  skip(31 * 24 * HOUR)
  await expect
    .poll(async () => Object.keys(await host.positions('')).sort())
    .toEqual(['chat:oc_all', 'chat:oc_team', 'heard:app', 'listening:app', `topic:${kept.topic}`])
})

test('a chat that cannot be read is shown with its fix, and holds up no other', async () => {
  const { launch, feishu, host, team, all, alice, triggerOf } = await openTenant()
  team.chat.hasBot = false
  feishu.socket.hold()
  launch()
  await expect.poll(() => host.problems.get('chat oc_team')?.fix).toContain('Add the bot')
  await triggerOf(all.say(alice, 'Hello'))
  team.chat.hasBot = true
  await expect.poll(() => host.problems.size).toBe(0)
})

test('with no right to read history, mentions still arrive', async () => {
  const { launch, feishu, host, team, alice, triggerOf } = await openTenant()
  feishu.scopes.delete('im:message:readonly')
  launch()
  await expect.poll(() => host.problems.get('chat oc_team')?.message).toContain('im:message:readonly')
  const message = team.reply(alice, team.say(alice, 'It is slow'), '@helper look')
  expect(await triggerOf(message)).toMatchObject({ text: '@helper look', actor: { name: 'ou_alice' } })
})

test('an expired token is renewed and a rate limit waited out', async () => {
  const { start, feishu, host, team, alice, triggerOf } = await openTenant()
  await start()
  feishu.socket.hold()
  feishu.expireTokens()
  feishu.faults.rateLimit(/container_id=oc_team/)
  await triggerOf(team.say(alice, '@helper fix it'))
  expect(host.problems.size).toBe(0)
  expect([...host.concealed].filter((value) => value.startsWith('t-'))).toHaveLength(2)
})

test('a missing secret is shown by its name', async () => {
  const { launch, host } = await openTenant({ appSecretEnv: 'UNSET_SECRET' })
  launch()
  await expect.poll(() => host.problems.get('connection')?.message).toContain('UNSET_SECRET is not set')
})

test('a used-up monthly quota is shown, and what was missed arrives after it', async () => {
  const { start, feishu, host, team, alice, triggerOf } = await openTenant()
  await start()
  feishu.socket.hold()
  feishu.faults.fail(/container_id=oc_team/, { code: 99991403, status: 429, times: Infinity })
  const message = team.say(alice, '@helper fix it')
  await expect.poll(() => host.problems.get('chat oc_team')?.message).toContain('monthly quota')
  feishu.faults.clear()
  await triggerOf(message)
})
