import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { ConfigError } from '../../src/config/issues.ts'
import { parseConfig } from '../../src/config/parse.ts'
import { Refusal } from '../../src/domain/problem.ts'
import { Meter } from '../../src/executor/gateway/meter.ts'
import { openAi } from '../../src/model/dialects.ts'
import { decideInput, Mistake, parseInput } from '../../src/orchestrator/answers.ts'
import { textOf } from '../../src/sources/feishu/text.ts'
import { excerptOf } from '../../src/sources/github/ci/log.ts'
import { mentions, references } from '../../src/sources/github/markdown/mentions.ts'
import { bodiesOf, harmless, markerOf } from '../../src/sources/github/markdown/outgoing.ts'
import { mapProse } from '../../src/sources/github/markdown/tree.ts'
import { visibleText } from '../../src/sources/github/markdown/visible.ts'
import { keyOf, parseKey, parseReference } from '../../src/sources/github/names.ts'
import { eventOf } from '../../src/sources/inbox/events.ts'
import { cursorAt, timeAndSeqIn } from '../../src/store/reads/paging.ts'

const SEEDED = { seed: 1, numRuns: 200 }
const SITE = new URL('https://github.com')
const GITHUB_LIMIT = 65_536

const madeOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((each) => each.join(''))
const markdown = madeOf(
  ...'` ``` ~~~ > - 1. [ ] ![ ( ) ]: [^ < <a <!-- --> <? " & &lt; \\ * = #1 a http://a.test/ @ 😀'.split(' '),
  ...'\n|\n\n|\r|\t| |    |\uFEFF'.split('|'),
)

/** Whatever it is given, it answers or throws that error. */
async function answersOrThrows(expected: Function, parse: () => unknown): Promise<boolean> {
  return Promise.try(parse).then(
    () => true,
    (error) => error instanceof expected || Promise.reject(error),
  )
}

test('Markdown: a mention that opens a text is heard, and one that is quoted or fenced is not', async () => {
  const property = fc.property(markdown, (text) => {
    expect(mentions(`@helper go\n\n${text}`, '@helper')).toBe(true)
    expect(mentions(`${text} @helper`.replace(/^/gm, '> '), '@helper')).toBe(false)
    expect(mentions(`${'~'.repeat(100)}\n${text} @helper`, '@helper')).toBe(false)
  })
  await fc.assert(property, SEEDED)
})

test('Markdown: prose and code make up the whole text, and a signed text keeps its marker', async () => {
  const property = fc.property(markdown, (text) => {
    expect(mapProse(text, (prose) => prose)).toBe(text)
    expect(markerOf(bodiesOf(harmless(text), 'wr-1')[0])).toBe('wr-1')
    for (const key of references(text, { repository: 'a/b', number: 2 }, SITE)) expect(parseKey(key)).toBeDefined()
  })
  await fc.assert(property, SEEDED)
})

const filled = (unit: string, room = GITHUB_LIMIT) => unit.repeat(room / unit.length)
const nested = (open: string, close: string) => {
  const depth = GITHUB_LIMIT / (open + close).length
  return `${open.repeat(depth)}a${close.repeat(depth)}`
}

// Parsed, each of these would hold the service up for seconds or minutes.
test.for(
  Object.entries({
    headings: filled('a\n=\n', 16_000),
    'lazy lines': `> a\n${filled('b\n')}`,
    quotations: filled('>aaaaaaaaaaaaaaaaaaaaaaaa\nb\n'),
    'nested lists': filled('- '),
    'nested images': nested('![', '](b)'),
    'nested brackets': nested('[', ']'),
  }),
)('Markdown past a limit is cut, so that nothing behind the padding gets through: %s', ([, hostile]) => {
  const text = `<!-- EVIL -->\n\n${hostile}\n\n@helper ![EVIL](a.png)`
  expect(mentions(text, '@helper')).toBe(false)
  expect(visibleText(text)).not.toContain('EVIL')
})

test('Markdown that is long and honest is within the limits', () => {
  const checklist = filled('- [ ] Update [the page](https://example.test/page) on it\n', 20_000)
  const log = filled('[12:00:00] a line of a log\n', 40_000)
  expect(mentions(`${checklist}\n\`\`\`\n${log}\`\`\`\n\n@helper`, '@helper')).toBe(true)
})

test("a Thread's key, and a link to its page, read back as the place that they name", async () => {
  const repository = fc.stringMatching(/^[a-z\d][a-z\d-]{0,9}\/[a-z\d][a-z\d._-]{0,9}$/)
  const id = fc.integer({ min: 1, max: 999_999_999 })
  const places = fc.record({ repository, number: id, root: fc.option(id, { nil: undefined }) })
  const property = fc.property(places, fc.string(), (place, noise) => {
    expect(parseKey(keyOf(place))).toEqual(place)
    const path = `/${place.repository}/pull/${place.number}`
    expect(parseReference(SITE.origin + path, SITE)).toEqual({ ...place, root: undefined })
    expect(parseReference(`https://github.com.test${path}${noise}`, SITE)).toBeUndefined()
  })
  await fc.assert(property, SEEDED)
})

test("a CI log's excerpt is bounded, and ends with the last error", async () => {
  const line = fc.oneof(fc.constantFrom('ok', 'Error: no', '##[error]earlier', 'x'.repeat(5000)), fc.string())
  const property = fc.property(fc.array(line, { maxLength: 300, size: 'max' }), (lines) => {
    const excerpt = excerptOf([...lines, '##[error]the last', 'cleaning up'].join('\n'))
    expect(excerpt).toMatch(/##\[error\]the last$/)
    expect(excerpt.length).toBeLessThan(10_000)
  })
  await fc.assert(property, SEEDED)
})

test('a Feishu message of any shape is text, and a post keeps its words beside elements of any shape', async () => {
  const message = (type: string, content: unknown) => {
    const common = { id: 'om_1', at: 0, sender: { id: 'ou_a' }, mentions: [] }
    return { ...common, type, content: JSON.stringify(content) }
  }
  const types = fc.constantFrom('text', 'post', 'interactive', 'image', 'file', 'merge_forward', 'new')
  const tag = fc.constantFrom('a', 'at', 'code_block', 'img', 'media', 'text', 'new')
  const element = fc.record({ tag, text: fc.jsonValue(), href: fc.jsonValue(), style: fc.jsonValue() })
  const property = fc.property(types, fc.jsonValue(), fc.array(element), (type, content, row) => {
    expect(textOf({ ...message(type, content), forwarded: [message(type, content)] })).toBeTypeOf('string')
    expect(textOf(message('post', { content: [[...row, { tag: 'text', text: 'WORDS' }], content] }))).toContain('WORDS')
  })
  await fc.assert(property, SEEDED)
})

test("the model's token counts are read wherever its stream is cut", async () => {
  const property = fc.property(
    fc.string({ unit: 'grapheme' }),
    fc.nat(),
    fc.integer({ min: 1, max: 40 }),
    (text, tokens, size) => {
      const events = [
        { choices: [{ delta: { content: text } }] },
        { usage: { prompt_tokens: tokens, completion_tokens: 7 } },
      ]
      const stream = Buffer.from(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''))
      const meter = new Meter(openAi, 0, true)
      for (let at = 0; at < stream.length; at += size) meter.see(stream.subarray(at, at + size))
      expect(meter.finish()).toEqual({ input: tokens, cached: 0, output: 7 })
    },
  )
  await fc.assert(property, SEEDED)
})

test("an inbox event, a cursor and the model's answer are either understood or refused with a reason", async () => {
  const any = fc.jsonValue()
  const event = fc.record({ id: any, thread: any, actor: fc.record({ id: any }), text: any })
  const property = fc.asyncProperty(fc.oneof(any, event), fc.tuple(fc.nat(), fc.nat()), async (value, position) => {
    const json = JSON.stringify(value)
    expect(await answersOrThrows(Refusal, () => eventOf(value, 0, []))).toBe(true)
    expect(await answersOrThrows(Refusal, () => timeAndSeqIn(cursorAt(value).slice(position[0] % 2)))).toBe(true)
    expect(timeAndSeqIn(cursorAt(position))).toEqual(position)
    expect(
      await answersOrThrows(Mistake, () => parseInput(decideInput, `{"answers":[${json.slice(position[1] % 2)}]}`)),
    ).toBe(true)
  })
  await fc.assert(property, SEEDED)
})

test('a configuration keeps any text as it was written, and any mistake in one names the file', async () => {
  const yaml = madeOf(
    ...'server: policy: sources: env: a: - [ ] { } , &x *x <<: ? @ " | # 1.10'.split(' '),
    ' ',
    '\n',
    '\n  ',
  )
  const property = fc.asyncProperty(fc.string(), yaml, async (text, noise) => {
    const { executor } = await parseConfig('/superagent.yaml', stringify({ executor: { env: { A: text } } }))
    expect(executor.env).toEqual({ A: text })
    expect(await answersOrThrows(ConfigError, () => parseConfig('/superagent.yaml', noise))).toBe(true)
  })
  await fc.assert(property, SEEDED)
})

test.for([
  [`a: ${'['.repeat(20_000)}`, /nests too deeply/],
  ['policy: &self\n  sources: { local: { sync: *self } }', /An alias stands inside what it names/],
] as const)('YAML without end is refused in plain words (%#)', async ([text, message]) => {
  await expect(parseConfig('/superagent.yaml', text)).rejects.toThrow(message)
})
