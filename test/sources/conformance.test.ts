import { expect, test } from 'vitest'
import { z } from 'zod'
import { conformanceChecks } from '../../src/sources/conformance/suite.ts'
import { defineSource } from '../../src/sources/contract.ts'
import { pause } from '../../src/support/backoff.ts'

/** A kind that reads a list of posts, with one flaw or none. */
function checksWith(flaw, timeoutMs) {
  let posts
  let made = 0
  const eventOf = (post, index) => ({
    id: flaw === 'makes up ids' ? `made-${made++}` : String(index),
    threads: [{ key: 'board' }],
    kind: 'message',
    at: 0,
    actor: { type: 'person', id: 'alice', name: 'alice' },
    addressed: true,
    text: post.text,
    reception: { scope: 'board' },
  })
  const kind = defineSource({
    options: z.object({}),
    create: (_, host) => ({
      listens: () => true,
      async run(signal) {
        const stored = flaw === 'forgets its position' ? undefined : await host.position('read')
        let read = stored ?? (flaw === 'reads the past' ? 0 : posts.length)
        if (flaw === 'makes up ids') read = Math.max(0, read - 1)
        while (!signal.aborted) {
          const end = posts.length
          const events = posts.map(eventOf).filter((_, n) => n >= read && (!posts[n].key || flaw === 'hears itself'))
          if (flaw === 'moves on before it commits') await host.receive([], { read: end })
          await host.receive(events, { read: end })
          read = end
          await pause(2, signal)
        }
      },
      async write({ key, content, doubtful }) {
        const found = flaw !== 'writes again' && posts.some((post) => post.key === key)
        if (!found && !(doubtful && flaw === 'trusts a doubtful attempt')) posts.push({ key, text: content.text })
        return { externalId: key }
      },
    }),
  })
  return conformanceChecks({
    kind,
    timeoutMs,
    setUp() {
      posts = []
      return {
        options: {},
        happen: (text) => void posts.push({ text }),
        written: () => posts.filter((post) => post.key).map((post) => post.text),
      }
    },
  })
}

test.for(checksWith('none'))('a sound kind passes $name', ({ run }) => expect(run()).resolves.toBeUndefined())

test.for([
  ['reads the past', 'a first start', 'The past became a Trigger'],
  ['makes up ids', 'across restarts', 'became a second Trigger'],
  ['forgets its position', 'was down', 'never arrived'],
  ['moves on before it commits', 'commit failed', 'never arrived'],
  ['hears itself', 'own messages', 'own message became a Trigger'],
  ['writes again', 'tried again', 'on the platform 2 times'],
  ['trusts a doubtful attempt', 'never arrived', 'on the platform 0 times'],
])('a kind that %s fails the check "%s"', async ([flaw, name, failure]) => {
  const checks = checksWith(flaw, failure.includes('never') ? 500 : undefined)
  await expect(checks.find((check) => check.name.includes(name)).run()).rejects.toThrow(failure)
})
