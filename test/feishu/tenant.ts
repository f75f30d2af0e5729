import { expect, onTestFinished } from 'vitest'
import { MemoryHost, startInstance } from '../../src/sources/conformance/suite.ts'
import kind from '../../src/sources/feishu/source.ts'
import { startFeishu } from '../../src/standins/feishu/feishu.ts'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE
/** So slow that whatever arrives in a test came by event or by recovery. */
export const NO_POLLING = { pollSeconds: 3600 }

/** The kind against the stand-in, with `oc_team` on mentions, `oc_all` on everything and a clock that can jump. */
export async function openTenant(options = {}, settings = {}) {
  let skipped = 0
  let ticks = 0
  // No two readings are equal, as no two things that people do happen in one millisecond.
  const now = () => Date.now() + skipped + ticks++
  const feishu = await startFeishu({ now, ...settings })
  const [alice, bob] = [feishu.person('alice'), feishu.person('bob')]
  const host = new MemoryHost({
    name: 'feishu',
    now,
    secrets: feishu.env,
    listed: [alice.id],
    repositories: { github: ['acme/widgets', 'acme/site'] },
  })
  let instance = { stop: async () => {} }
  const stop = () => instance.stop()
  onTestFinished(async () => {
    await stop()
    await feishu.close()
  })
  const configured = { ...feishu.options, chats: { oc_team: 'mentions', oc_all: 'all' }, pollSeconds: 0.02, ...options }
  const eventOf = (message) => host.events.find(({ id }) => id === message.id)
  const launch = (changed = {}) => (instance = startInstance(kind, { ...configured, ...changed }, host)).source
  return {
    feishu,
    host,
    alice,
    bob,
    team: feishu.group('team', [alice, bob]),
    all: feishu.group('all', [alice, bob]),
    /** An instance that is not running, as on a node that only writes and reads. */
    idle: kind.create(kind.options.parse(configured), host),
    launch,
    stop,
    skip: (ms) => void (skipped += ms),
    /** Resolves once it is connected and has recovered its chats. */
    start: async (changed = {}) => {
      await stop()
      const began = now()
      const source = launch(changed)
      const behind = async () =>
        Object.values(await host.positions('chat:')).filter(({ readAt, since }) => readAt <= Math.max(since, began))
      await expect.poll(() => feishu.socket.connected).toBe(true)
      await expect.poll(behind).toEqual([])
      return source
    },
    triggerOf: async (message) => {
      await expect.poll(() => eventOf(message), { message: `the Trigger of "${message.text}"` }).toBeDefined()
      return eventOf(message)
    },
    reasonFor: async (message) => {
      await expect.poll(() => host.filtered.has(message.id), { message: `"${message.text}" is filtered` }).toBe(true)
      return host.filtered.get(message.id).filtered
    },
    /** The write of an answer to a message. */
    answer: (message, text, more = {}) => {
      return {
        key: `wr-${crypto.randomUUID().slice(0, 24)}`,
        thread: message.root?.id ?? message.id,
        address: { chat: message.chat.id, message: message.id, direct: message.chat.mode === 'direct' },
        content: { type: 'message', text },
        doubtful: false,
        createdAt: now(),
        ...more,
      }
    },
  }
}
