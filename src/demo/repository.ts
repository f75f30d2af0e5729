/** The story's repository. Its CI checks more than its tests do, which the worker learns the hard way. */
export const REPOSITORY = 'acme/widgets'

export const FILES = {
  'README.md': '# widgets\n\n`slugify` turns a title into a part of a URL. Test it with `node --test`.\n',
  'CHANGELOG.md': '# Changelog\n\n- Add slugify.\n',
  'package.json': '{ "name": "widgets", "type": "module", "scripts": { "test": "node --test" } }\n',
  'slugify.js': `export function slugify(title) {
  return title.toLowerCase().replace(' ', '-')
}
`,
  'slugify.test.js': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { slugify } from './slugify.js'

test('joins two words', () => assert.equal(slugify('Hello World'), 'hello-world'))
`,
  'ci.js': `import { readFileSync } from 'node:fs'
import './slugify.test.js'

if (!/^- Fix /m.test(readFileSync('CHANGELOG.md', 'utf8'))) {
  console.error('Error: CHANGELOG.md has no entry for this fix')
  process.exitCode = 1
}
`,
}

/** What people write. Each line opens a scene of the worker's script. */
export const WORDS = {
  issue: {
    title: 'slugify keeps every space but the first',
    body: '`slugify("Big Red Widget")` gives `big-red widget`.',
  },
  request: 'fix slugify, and add a test',
  review: 'A leading space now becomes a dash. Please trim the title first.',
  question: 'Does this also handle tabs?',
}

/** What the failing CI run prints. */
export const CI_FAILURE = 'CHANGELOG.md has no entry for this fix'
