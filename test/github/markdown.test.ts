import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { mentions, references } from '../../src/sources/github/markdown/mentions.ts'
import { closingOnly, harmless } from '../../src/sources/github/markdown/outgoing.ts'
import { visibleText } from '../../src/sources/github/markdown/visible.ts'

test.each([
  '@helper',
  'Could someone (@helper) look?',
  '@HELPER, please',
  'Thanks @helper.',
  '**@helper** and _@helper_',
  '_@helper_',
  '请@helper看一下',
  '- [ ] @helper\r\n',
  '> Quoted\n\n@helper do that',
  '@helper[bot] go',
  '<code>x</code> @helper',
])('%j addresses the agent', (text) => {
  expect(mentions(text, '@helper')).toBe(true)
})

test.each([
  '> @helper rewrite the parser\n\nNo.',
  '> Quoted\n@helper, still in the quotation',
  '```\n@helper\n```',
  '    @helper',
  'Type `@helper`',
  'Type <code>@helper</code>',
  '<blockquote>\n\n@helper\n\n</blockquote>',
  '<!-- @helper -->',
  '<div><!--\n\n@helper',
  '[@helper](https://example.test)',
  '![@helper](a.png)',
  'https://example.test/?by=@helper',
  'me@helper.test',
  '@helper-two @helpers @helper/team @helper_corp',
])('%j does not', (text) => {
  expect(mentions(text, '@helper')).toBe(false)
})

test.each([
  'a <!-- EVIL --> b',
  '<!--\n\nEVIL\n\n```\nEVIL\n```\n-->',
  '<!-- EVIL, never closed\n\n`EVIL`',
  '<div><!--\n\n`EVIL`\n\n-->',
  '<div><!-- EVIL <!-->\n',
  '> <!--\n> EVIL\n> -->',
  '&lt;!-- EVIL --&gt;',
  '&#60;&#33;&#45;&#x2d; EVIL --&#x3E;',
  '&amp;lt;!-- EVIL --&amp;gt;',
  '<!<!-- -->-- EVIL -->',
  '<? EVIL ?>',
  'a <![CDATA[ EVIL ]]>',
  '[//]: # (EVIL)',
  '[a][x]\n\n[x]: /page "EVIL"\n[x]: /EVIL',
  '[^1]: EVIL and more',
  '![EVIL](a.png "EVIL")',
  '[see ![EVIL](a.png)](/page "EVIL")',
  '[](/EVIL)',
  '<img src="a.png" alt="a > EVIL">',
  'a <please be EVIL> b',
  '```js EVIL\ncode\n```',
  '| a |\n| - |\n| b | EVIL |',
  '> a | b\n> :- | -:\n> c | d | `EVIL`\n> ---',
  '\uFEFF![EVIL](a.png)',
  `${'- '.repeat(30_000)}<!-- EVIL -->`,
  `${'a <!--'.repeat(10_000)} EVIL`,
])('hidden text is removed: case %#', (text) => {
  expect(visibleText(text)).not.toContain('EVIL')
})

test.each([
  '```html\n<!-- kept -->\n<a title="kept">\n```',
  'Write `<!-- kept -->` and `&lt;!-- kept --&gt;`',
  '    <!-- kept -->',
  'a < b && Vec<T>, [link](/page), <https://example.test>',
  '<details><summary>More</summary>\n\nText[^1]\n\n</details>\n\n[^1]: A note of several words',
  'The tokens <!-- and nothing else',
  '| a | b |\n|---|---|\n| c \\| d | e |\n\nf | g | h',
  '```\n| a |\n| - |\n| b | kept |\n```',
])('%j is left as it is', (text) => {
  expect(visibleText(text)).toBe(text)
})

test('a comment that begins a text is removed, whatever follows and whatever it holds', async () => {
  const markup = fc.array(fc.constantFrom('`', '```', '\n', '\n\n', '>', '<', '[', ']', '(', ')', '<!--', ' ', 'a'))
  const property = fc.property(markup, markup, (inside, after) => {
    const text = `<!-- ${inside.join(' ')} EVIL -->${after.join('')}`
    expect(visibleText(text)).not.toContain('EVIL')
  })
  await fc.assert(property, { seed: 1, numRuns: 300 })
})

test('references are read from prose and links, never from code', () => {
  const text =
    'See #2, Acme/Other#3, [this](https://github.com/acme/widgets/pull/4/files), #1, `#5` and https://example.test/a/b/issues/6'
  const keys = references(text, { repository: 'acme/widgets', number: 1 }, new URL('https://github.com'))
  expect(keys).toEqual(['acme/widgets#2', 'acme/other#3', 'acme/widgets#4'])
})

test("a worker's text pings nobody, and keeps its code, links and addresses", () => {
  const kept = '`@types/node`, me@example.test, https://example.test/@page\n\n```\n@decorator\n```'
  expect(harmless(`cc @alice, (@acme/team), &#64;bob, ${kept}`)).toBe(
    `cc @\u2060alice, (@\u2060acme/team), &#64;\u2060bob, ${kept}`,
  )
})

test.each([
  '| Page | Owner |\n|-|-|\n|https://example.test/a|@alice|',
  '<a href="https://example.test">a</a>@alice',
  'https://@alice',
  'See https://example.test,@alice',
  '请@alice看',
  '**By**@alice',
  '\\@alice',
  '@&#97;lice',
])('%j pings nobody', (text) => {
  expect(harmless(text)).toContain('@\u2060')
})

test('an address with an @ in its path still leads there', () => {
  const text = 'www.npmjs.com/package/@types/node and [the package](packages/@acme/ui) and http://localhost:3000/@vite'
  expect(harmless(text)).toBe(text)
})

test('only the allowed reference keeps its closing keyword', () => {
  const text = 'Fixes #1, closes: #2, resolved acme/x#3, fix https://github.com/a/b/issues/4, `fixes #5`, fix it'
  expect(closingOnly(text, (reference) => reference === '#1').replaceAll('\u2060', '~')).toBe(
    'Fixes #1, c~loses: #2, r~esolved acme/x#3, f~ix https://github.com/a/b/issues/4, `fixes #5`, fix it',
  )
})

test.each([
  '![EVIL](a.png)',
  '[a](b "EVIL")',
  '[EVIL]: a',
  'a|b\n-|-\n1|2|EVIL',
  `![EVIL\n${'a\n'.repeat(4500)}](a.png)`,
])('padding a text past the limits shows nothing that it hides (%#)', (hidden) => {
  const visible = visibleText(`Hello\n\n${hidden}\n\n${'a\n'.repeat(5000)}`)
  expect(visible).toMatch(/^Hello[^]*The rest is left out/)
  expect(visible).not.toContain('EVIL')
})

test('a log past the limits keeps its beginning', () => {
  expect(visibleText(`\`\`\`\n${'[INFO] a\n'.repeat(7000)}\`\`\``).split('\n').length).toBeGreaterThan(2000)
})
