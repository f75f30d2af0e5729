import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitMessage } from '../../src/sources/split-message.ts'

const bytes = (text) => Buffer.byteLength(text)

test('a text within the limit is left as it is', () => {
  expect(splitMessage('one\n\ntwo\n', 9)).toEqual(['one\n\ntwo\n'])
})

test('paragraphs and code that fit stay whole', () => {
  const code = '```js\na()\n\nb()\n```'
  expect(splitMessage(`First line\nsecond\n\n${code}\nEnd`, 24)).toEqual(['First line\nsecond', `${code}\nEnd`])
})

test('long code is closed and opened again, with the fences it quotes left alone', () => {
  const lines = Array.from({ length: 30 }, (_, n) => (n % 5 ? `  line ${n}` : '```'))
  const parts = splitMessage(`\`\`\`\`md\n${lines.join('\n')}\n\`\`\`\``, 80)
  expect(parts.length).toBeGreaterThan(2)
  for (const part of parts) expect(part).toMatch(/^````md\n[^]*\n````$/)
  expect(parts.flatMap((part) => part.split('\n').slice(1, -1))).toEqual(lines)
})

test('a long line is cut between words, and never inside a character', () => {
  expect(splitMessage('alpha beta gamma', 12)).toEqual(['alpha beta', 'gamma'])
  expect(splitMessage('😀😀😀', 9, bytes)).toEqual(['😀😀', '😀'])
})

test('every part is within the limit, and nothing but fences and spaces is added or lost', async () => {
  const piece = fc.constantFrom(
    'word',
    ' ',
    '\n',
    '\n\n',
    '\r\n',
    '\n```\n',
    '\n~~~~\n',
    '汉字。',
    '😀',
    'x'.repeat(90),
  )
  const content = (text) => text.replaceAll(/[\s`~]/g, '')
  const property = fc.property(
    fc.array(piece, { size: 'large' }),
    fc.integer({ min: 8, max: 200 }),
    (pieces, limit) => {
      const parts = splitMessage(pieces.join(''), limit, bytes)
      for (const part of parts) expect(bytes(part)).toBeLessThanOrEqual(limit)
      expect(content(parts.join(''))).toBe(content(pieces.join('')))
    },
  )
  await fc.assert(property, { seed: 1 })
})

test.for(['x', '\n', ' ', '`', '```\n', 'a b\n'])(
  'each character of %j repeated is measured a few times only',
  (unit) => {
    const text = unit.repeat(50_000)
    let measured = 0
    splitMessage(text, 1000, (part) => {
      measured += part.length
      return part.length
    })
    expect(measured).toBeLessThan(text.length * 12)
  },
)
