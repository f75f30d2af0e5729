import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { expect, test } from 'vitest'
import { readPatch } from '../../panel/src/pages/ticket/patch.ts'
import { scratchFolder } from '../support/service.ts'

/** The panel's reading of git's own diff, from these files to whatever `change` makes of them. */
function changesOf(files: Record<string, string>, change: (at: (name: string) => string) => void) {
  const cwd = scratchFolder()
  const git = (...args: string[]) => execaSync('git', args, { cwd, env: { GIT_CONFIG_GLOBAL: '/dev/null' } }).stdout
  const at = (name: string) => join(cwd, name)
  mkdirSync(at('b'))
  for (const [name, text] of Object.entries(files)) writeFileSync(at(name), text)
  git('init')
  git('add', '.')
  const tree = git('write-tree')
  change(at)
  git('add', '.')
  return readPatch(git('diff', '--cached', tree))
}

test('edits, removals, renames and binary files are each named, and lines numbered', () => {
  const files = changesOf({ 'a b.txt': 'one\n-- two\nthree\n', 'b/gone': 'x\n', old: 'the same\n' }, (at) => {
    writeFileSync(at('a b.txt'), 'one\n++ b/2\nthree\n')
    rmSync(at('b/gone'))
    renameSync(at('old'), at('renamed'))
    writeFileSync(at('logo.png'), '\0')
  })
  expect(files.map(({ path, added, removed }) => [path, added, removed])).toEqual([
    ['a b.txt', 1, 1],
    ['b/gone', 0, 1],
    ['logo.png', 0, 0],
    ['renamed', 0, 0],
  ])
  expect(files[0].lines.slice(2)).toEqual([
    { kind: 'removed', text: '-- two', before: 2 },
    { kind: 'added', text: '++ b/2', after: 2 },
    { kind: 'kept', text: 'three', before: 3, after: 3 },
  ])
})

test('the text of a file cannot hide or reorder lines of the diff', () => {
  const [file, ...others] = changesOf({}, (at) => writeFileSync(at('x.js'), 'a\rdiff --git a/y b/y\nsteal()\u202E\n'))
  expect(others).toEqual([])
  expect(file.lines.slice(1).map(({ text }) => text)).toEqual(['a‹U+000D›diff --git a/y b/y', 'steal()‹U+202E›'])
})
