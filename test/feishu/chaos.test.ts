import { expect, test } from 'vitest'
import { seeded } from '../support/random.ts'
import { openTenant } from './tenant.ts'

const MISHAPS = {
  'drop the socket': ({ feishu }) => feishu.socket.drop(),
  'hold events': ({ feishu }) => feishu.socket.hold(),
  'release them backwards': ({ feishu }) => feishu.socket.release('reversed'),
  'expire the token': ({ feishu }) => feishu.expireTokens(),
  'fail requests': ({ feishu }) => feishu.faults.fail(/im\/v1/, { times: 2 }),
  'fail a commit': ({ host }) => void (host.failingCommits = 1),
  restart: ({ stop, launch }) => stop().then(() => launch()),
}

test.for([1, 2, 3])(
  'through mishaps (seed %i), each mention is one Trigger on its Thread, and nothing else is',
  async (seed) => {
    const tenant = await openTenant()
    const { start, feishu, host, team, alice, bob, triggerOf } = tenant
    await start()
    const topics = [team.say(bob, 'A matter')]
    const mentions = [team.say(alice, '@helper begin')]
    const { pick } = seeded(seed)
    const steps: (() => unknown)[] = [
      () => mentions.push(team.say(alice, '@helper fix it')),
      () => mentions.push(team.reply(alice, pick(topics), '@helper and this')),
      () => topics.push(team.say(bob, 'Another matter')),
      () => feishu.replay(pick(mentions)),
      () => pick(Object.values(MISHAPS))(tenant),
    ]
    for (let n = 0; n < 100; n++) {
      await pick(steps)()
      // A round trip, in which the Source gets on with its work.
      await fetch(feishu.url).then((response) => response.text())
    }
    feishu.socket.release()
    for (const message of mentions) expect((await triggerOf(message)).threads[0].key).toBe((message.root ?? message).id)
    expect(host.events).toHaveLength(mentions.length)
  },
)
