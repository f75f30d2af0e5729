import { describe, expect, test } from 'vitest'
import { isStopCommand } from '../../src/domain/trigger.ts'
import { HOUR, MINUTE, NO_POLLING, openTenant } from './tenant.ts'

describe('who is heard', () => {
  test('a mention is a chat Trigger on its own Thread, with the configured repositories', async () => {
    const { start, team, alice, triggerOf } = await openTenant({ ...NO_POLLING, repository: 'github' })
    await start()
    const message = team.say(alice, '@helper修一下, ask @bob')
    expect(await triggerOf(message)).toEqual({
      id: message.id,
      threads: [{ key: message.id }],
      refers: [],
      channel: { address: { chat: 'oc_team', message: message.id, direct: false } },
      kind: 'message',
      at: message.at,
      actor: { type: 'person', id: 'ou_alice', name: 'alice' },
      addressed: true,
      text: '@helper 修一下, ask @bob',
      reception: { scope: 'oc_team', place: 'oc_team', everything: false },
      chat: true,
      repositories: [
        { source: 'github', name: 'acme/widgets' },
        { source: 'github', name: 'acme/site' },
      ],
    })
  })

  test('@all does not address the agent', async () => {
    const { start, team, all, alice, triggerOf, reasonFor } = await openTenant(NO_POLLING)
    await start()
    expect(await reasonFor(team.say(alice, '@all lunch'))).toContain('does not mention')
    expect(await triggerOf(all.say(alice, '@all lunch'))).toMatchObject({ addressed: false, text: '@all lunch' })
  })

  test("another group's message is filtered with the ids that an operator needs, until such groups are on", async () => {
    const { start, feishu, host, bob, triggerOf, reasonFor } = await openTenant(NO_POLLING)
    await start()
    const other = feishu.group('other')
    const refused = other.say(bob, '@helper hello')
    expect(await reasonFor(refused)).toContain('oc_other')
    expect(host.filtered.get(refused.id).actor.id).toBe('ou_bob')
    await start({ otherGroups: 'mentions' })
    expect(await triggerOf(other.say(bob, '@helper again'))).toMatchObject({ reception: { scope: 'oc_other' } })
  })

  test('a direct message needs no mention and uses the row `direct`, unless they are off', async () => {
    const { start, feishu, alice, triggerOf, reasonFor } = await openTenant(NO_POLLING)
    await start()
    const direct = feishu.direct(alice)
    const { addressed, reception } = await triggerOf(direct.say(alice, 'Fix the typo'))
    expect({ addressed, reception }).toMatchObject({
      addressed: true,
      reception: { scope: 'direct', place: direct.id },
    })
    const source = await start({ directMessages: false })
    expect(await reasonFor(direct.say(alice, 'And this'))).toContain('directMessages')
    expect(source.listens(reception, true)).toBe(false)
  })

  test('a chat that went from everything to mentions no longer listens to what did not address the agent', async () => {
    const { idle } = await openTenant()
    expect(idle.listens({ scope: 'oc_team', everything: true }, false)).toBe(false)
    expect(idle.listens({ scope: 'oc_team', everything: true }, true)).toBe(true)
    expect(idle.listens({ scope: 'oc_gone' }, true)).toBe(false)
  })

  test('another bot goes by its App ID, and the agent never hears itself', async () => {
    const { start, feishu, host, all, alice, triggerOf, answer } = await openTenant(NO_POLLING)
    const source = await start()
    feishu.scopes.add('im:message.group_at_msg.include_bot:readonly')
    await source.write(answer(all.say(alice, 'Hello'), '@helper hello'))
    feishu.replay(feishu.sent()[0])
    const { actor } = await triggerOf(all.say(feishu.bot('alerts'), '@helper the build is red'))
    expect(actor).toEqual({ type: 'bot', id: 'cli_alerts', name: 'alerts' })
    expect(host.events).toHaveLength(2)
  })
})

describe('follow-ups', () => {
  test("a sender's messages right after their mention address the agent; later ones, and others', do not", async () => {
    const { start, skip, team, alice, bob, triggerOf, reasonFor } = await openTenant(NO_POLLING)
    await start()
    team.say(alice, '@helper fix the login page')
    const [second, others, aside] = [team.say(alice, 'on mobile'), team.say(bob, 'hi'), team.say(alice, '@bob hi')]
    skip(2 * MINUTE)
    const late = team.say(alice, 'lunch?')
    expect(await triggerOf(second)).toMatchObject({ addressed: true, threads: [{ key: second.id }] })
    for (const message of [others, aside, late]) expect(await reasonFor(message)).toContain('does not mention')
  })

  test.for(['team', 'all'])('a follow-up that overtakes its mention in %s still addresses the agent', async (name) => {
    const tenant = await openTenant(name === 'all' ? NO_POLLING : {})
    await tenant.start()
    tenant.feishu.socket.hold()
    const messages = ['@helper fix it', 'on mobile'].map((text) => tenant[name].say(tenant.alice, text))
    tenant.feishu.socket.release('reversed')
    expect(await tenant.triggerOf(messages[1])).toMatchObject({ addressed: true })
    expect(tenant.host.events.map(({ id }) => id)).toEqual(messages.map(({ id }) => id))
  })

  test("the asker's answer to a question needs no mention before there is a Ticket", async () => {
    const { start, skip, team, alice, bob, triggerOf, reasonFor, answer } = await openTenant(NO_POLLING)
    const source = await start()
    const request = team.say(alice, '@helper fix the typo')
    await source.write(answer(request, 'In which repository?'))
    skip(HOUR)
    expect(await reasonFor(team.reply(bob, request, 'no idea'))).toContain('does not mention')
    expect(await triggerOf(team.reply(alice, request, 'widgets'))).toMatchObject({
      addressed: true,
      text: 'widgets',
      threads: [{ key: request.id }],
      repliesTo: request.id,
    })
  })

  test("a reply to the agent's message addresses it, and quotes it", async () => {
    const { start, feishu, team, bob, triggerOf, answer } = await openTenant(NO_POLLING)
    const source = await start()
    const { externalId } = await source.write({
      ...answer(team.say(bob, 'hi'), 'Two are old'),
      ...source.channel(team.id),
    })
    expect(await triggerOf(team.reply(bob, feishu.sent()[0], 'Update them'))).toMatchObject({
      addressed: true,
      repliesTo: externalId,
      text: 'Update them\n\nIn reply to helper:\n> Two are old',
    })
  })

  test.for(['group', 'topics'])('in a %s chat a subscribed topic needs no mention, from then on', async (mode) => {
    const { start, feishu, host, alice, bob, triggerOf, reasonFor } = await openTenant()
    const team = feishu.group('team', [], mode)
    await start()
    const root = team.say(bob, 'The page is slow')
    const before = team.reply(bob, root, 'Very')
    await reasonFor(before)
    await triggerOf(team.reply(alice, root, '@helper look'))
    host.subscribe(root.id)
    feishu.socket.hold()
    expect(await triggerOf(team.reply(bob, root, 'Only on Mondays'))).toMatchObject({
      addressed: false,
      threads: [{ key: root.id }],
    })
    expect(await host.known(before.id)).toBe(false)
  })

  test('a topic opened on a reply belongs to the Thread of its tree', async () => {
    const { start, host, team, alice, bob, triggerOf } = await openTenant(NO_POLLING)
    await start()
    const root = team.say(bob, 'The page is slow')
    const request = team.say(alice, '@helper look', { replyTo: root })
    expect(await triggerOf(request)).toMatchObject({ threads: [{ key: root.id }] })
    host.subscribe(root.id)
    expect(await triggerOf(team.reply(bob, request, 'Thanks'))).toMatchObject({ threads: [{ key: root.id }] })
  })
})

describe('what is said', () => {
  test('a post whose mention is only an `at` element is addressed, with its links and code', async () => {
    const { start, team, alice, triggerOf } = await openTenant(NO_POLLING)
    await start()
    const content = [
      [
        { tag: 'at', user_id: '@helper' },
        { tag: 'text', text: 'see\u200b ' },
        { tag: 'a', text: 'the log', href: 'https://example.com/log' },
        { tag: 'text', text: 'not this', style: ['lineThrough'] },
      ],
      [{ tag: 'code_block', language: 'MARKDOWN', text: '```\nx\n```\n' }],
      [{ tag: 'img', image_key: 'img_v3_1' }, { tag: 'unheard-of' }],
    ]
    for (const post of [{ title: 'Bug', content }, { en_us: { title: 'Bug', content } }]) {
      const message = team.send(alice, 'post', post)
      expect(await triggerOf(message)).toMatchObject({
        addressed: true,
        text:
          'Bug\n@helper see [the log](https://example.com/log)~~not this~~\n\n````markdown\n```\nx\n```\n````\n\n' +
          `[image: resource ${message.id}/img_v3_1]`,
      })
    }
  })

  test('a forwarded bundle that a request quotes is spelled out', async () => {
    const { start, feishu, team, alice, bob, triggerOf } = await openTenant(NO_POLLING)
    await start()
    const elsewhere = feishu.group('support')
    elsewhere.chat.hasBot = false
    const bundle = team.forward(alice, [elsewhere.say(bob, 'It crashes\non save'), elsewhere.say(alice, 'Always?')])
    const { text } = await triggerOf(team.say(alice, '@helper fix this', { replyTo: bundle }))
    expect(text).toBe(
      '@helper fix this\n\nIn reply to alice:\n> Forwarded messages:\n> > bob: It crashes\n> > on save\n> >\n> > alice: Always?',
    )
  })

  test('a stop command stays one when it quotes a message', async () => {
    const { start, team, alice, triggerOf } = await openTenant(NO_POLLING)
    await start()
    const replyTo = team.say(alice, '@helper fix it')
    expect(isStopCommand(await triggerOf(team.say(alice, '@helper停止', { replyTo })))).toBe(true)
  })

  test('content of an unknown type or shape is named, and a very long text is cut with the way to the rest', async () => {
    const { start, all, alice, triggerOf } = await openTenant(NO_POLLING)
    await start()
    expect((await triggerOf(all.send(alice, 'sticker', { file_key: 'k' }))).text).toContain('type sticker')
    expect((await triggerOf(all.send(alice, 'post', { content: 7 }))).text).toContain('type post')
    const long = all.say(alice, '长'.repeat(50_001))
    expect((await triggerOf(long)).text.slice(49_999)).toBe(`长\n[the rest: resource ${long.id}]`)
  })

  test("a topic's link refers to its Thread", async () => {
    const { start, team, alice, triggerOf } = await openTenant(NO_POLLING)
    await start()
    const root = team.say(alice, '@helper fix it')
    const { topic } = team.reply(alice, root, 'please')
    const link = `https://applink.feishu.cn/client/thread/open?open_thread_id=${topic}`
    expect((await triggerOf(team.say(alice, `@helper how is ${link}`))).refers).toEqual([root.id])
  })
})

describe('recalls', () => {
  test.for(['live', 'while the service is down'])('a recall %s is an event on the same Thread', async (when) => {
    const { start, stop, skip, team, alice, triggerOf } = await openTenant(NO_POLLING)
    await start()
    const request = team.say(alice, '@helper delete everything')
    await triggerOf(request)
    if (when !== 'live') {
      skip(HOUR)
      await start()
      await stop()
    }
    team.recall(request)
    if (when !== 'live') await start()
    expect(await triggerOf({ id: `${request.id}:recalled` })).toMatchObject({
      kind: 'event',
      threads: [{ key: request.id }],
      actor: { id: alice.id },
      signal: { type: 'recall', eventId: request.id },
    })
  })

  test.for(['in order', 'reversed'])('a message recalled before it arrives (%s) is no Trigger', async (order) => {
    const { start, feishu, host, team, alice, reasonFor } = await openTenant(NO_POLLING)
    await start()
    feishu.socket.hold()
    const request = team.say(alice, '@helper delete everything')
    team.recall(request)
    feishu.socket.release(order)
    expect(await reasonFor(request)).toContain('recalled')
    expect(host.events).toEqual([])
  })
})
