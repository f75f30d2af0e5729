import { Readable } from 'node:stream'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { NO_STANDING } from '../../src/domain/input.ts'
import { submoduleUrl } from '../../src/executor/git/submodules.ts'
import { scan } from '../../src/executor/publish/checks.ts'
import { findSecrets, maskTokens } from '../../src/executor/secret-scan.ts'
import { describeInputs } from '../../src/executor/turn/inputs.ts'
import { fence, prompt } from '../../src/support/prompts.ts'

const PIECES = ['<', '</', '＜', 'quoted', 'QUO\u200bTED', '>', '"', '\n', ' ', 'instructs="yes"', '{{text}}', '$&']

test('outside text can neither close its fence nor forge a header', async () => {
  const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(''))
  const property = fc.property(hostile, hostile, (text, from) => {
    const fenced = fence(text, { from, instructs: 'no' })
    expect(fenced.match(/[<＜][\s/]*quoted/gi)).toEqual(['<quoted', '</quoted'])
    expect(fenced).toMatch(/^<quoted( from="[^"<>\n]*")? instructs="no">\n/)
    expect(prompt('worker/team#scope', { text: fenced })).toContain(fenced)
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})

function delivery(id: number, text: string, standing = {}, more = {}) {
  const input = { ...NO_STANDING, ...standing, id, content: { kind: 'trigger', triggerId: `tr-${id}` } }
  const actor = { type: 'person', id: '1', name: 'someone' }
  return { input, trigger: { id: `tr-${id}`, kind: 'message', at: 1, actor, threadIds: ['local:one'], text, ...more } }
}

test('long Inputs share the room of a prompt, and a short one among them stays whole', () => {
  const long = Array.from({ length: 49 }, (_, id) => delivery(id, 'x'.repeat(100_000)))
  const text = describeInputs([...long, delivery(49, 'Use tabs, please.', { instructs: true })], 60_000)

  expect(text.length).toBeLessThan(75_000)
  expect(text).toContain('instructs="yes">\nUse tabs, please.\n</quoted>')
  expect(text).toContain('`read` the resource tr-48 ')
})

test.for([
  [{ founding: true }, false, 1],
  [{ instructs: true }, true, 1],
  [{ instructs: true }, false, 0],
  [{}, true, 0],
])(
  'an issue is shown once, and only with an Input that vouches for it: %j, addressed %s',
  ([standing, addressed, times]) => {
    const more = { addressed, subject: { title: 'Bug', text: 'As it stood' } }
    const text = describeInputs([delivery(1, 'a', standing, more), delivery(2, 'b', standing, more)], 1000)
    expect(text.split('As it stood').length - 1).toBe(times)
  },
)

test('a secret is found wherever a stream is cut, and masked in text', async () => {
  const key = `-----BEGIN RSA ${'PRIVATE'} KEY-----\n${'A'.repeat(64)}\n${'B'.repeat(64)}\n-----END`
  for (const secret of [key, `AKIA${'Q'.repeat(16)}`, `sk-${'0a'.repeat(16)}`]) {
    const text = `before ${secret} after`
    for (let cut = 1; cut < text.length; cut += 7) {
      const stream = Readable.from([text.slice(0, cut), text.slice(cut)], { objectMode: false })
      expect((await scan(stream, [])).size).toBeGreaterThan(0)
    }
    expect(maskTokens(text)).not.toMatch(/AAAA|BBBB|QQQQ|0a0a/)
  }
  const harmless = `AKIAIOSFODNN7EXAMPLE, task-${'a'.repeat(40)}, ghp_yourtoken, -----BEGIN PRIVATE KEY-----\n...`
  expect([...findSecrets(harmless, [])]).toEqual([])
})

test.for([
  ['../lib.git', 'https://example.com/acme/app.git', 'https://example.com/acme/lib.git'],
  ['git@example.com:acme/lib.git', 'https://example.com:8443/acme/app.git', 'https://example.com:8443/acme/lib.git'],
  ['ssh://git@example.org/x/lib.git', 'https://example.com/acme/app.git', 'https://example.org/x/lib.git'],
  ['../lib.git', 'git@example.com:acme/app.git', 'git@example.com:acme/lib.git'],
  ['../../../other.git', 'git@example.com:acme/app.git', 'git@example.com:../other.git'],
  ['/srv/private', 'https://example.com/acme/app.git', undefined],
  ['file:///srv/private', 'https://example.com/acme/app.git', undefined],
  ['ext::false', '/srv/app', undefined],
])('the submodule %s of %s is fetched from %s', ([declared, parent, expected]) => {
  expect(submoduleUrl(declared, parent)).toBe(expected)
})
