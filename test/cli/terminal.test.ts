import { expect, test } from 'vitest'
import { shellLine } from '../../src/cli/options.ts'
import { cut, details, table } from '../../src/cli/terminal/table.ts'
import { bold, render } from '../../src/cli/terminal/text.ts'
import { execaSync } from 'execa'

const lines = (texts) => texts.map((text) => render(text))

test.each([
  ['a colour', '\x1b[31mred\x1b[0m', 'red'],
  ["the window's title", '\x1b]0;owned\x07text', 'text'],
  ['a one-byte sequence', '\x9b2Jtext', 'text'],
  ['a return to the start of the line', 'safe\rforged', 'safe\nforged'],
  ['a backspace', 'ab\bc', 'abc'],
  ['a change of direction', 'a\u202eb', 'ab'],
])('outside text cannot bring %s along', (_, text, drawn) => {
  expect(render(bold(text))).toBe(drawn)
})

test('columns line up, with Chinese at two cells a character', () => {
  const rows = [
    ['修复', 'a\nb'],
    ['fix it', 'c'],
  ]
  expect(lines(table(rows))).toEqual(['修复    a b', 'fix it  c'])
  expect(lines(details(rows))).toEqual(['修复    a\n        b', 'fix it  c'])
})

test('a cut line is no wider than its limit, whatever its parts', () => {
  expect(render(cut([bold('修复错别字'), ' and more'], 7))).toBe('修复错…')
  expect(render(cut('short', 7))).toBe('short')
})

test('a suggested command gives a shell each word as it is', () => {
  const words = ["it's", '$(echo no)', 'two words', '*']
  expect(execaSync('sh', ['-c', shellLine('printf', '%s\\n', ...words)]).stdout.split('\n')).toEqual(words)
})
