import { join } from 'node:path'
import { expect, test } from 'vitest'
import { refuseWorkflows } from '../../src/executor/publish/workflows.ts'
import { createRepository } from '../support/repository.ts'

const WORKFLOW = '.github/workflows/ci.yml'

/** The workflow is `unsafe` at `old`, `mended` on main, and `hers` on `pushed`, a person's branch from main. */
function history() {
  const { path, git, commit } = createRepository({ [WORKFLOW]: 'unsafe' })
  const old = git('rev-parse', 'HEAD')
  const main = commit({ [WORKFLOW]: 'mended' })
  const on = (parent: string, files: Record<string, string>) => (git('switch', '-q', '--detach', parent), commit(files))
  const pushed = on(main, { [WORKFLOW]: 'hers' })
  return {
    old,
    main,
    pushed,
    on,
    /** A merge that has the files of `side`. */
    merge: (side: string, ...parents: string[]) =>
      git('commit-tree', '-m', 'Merge', ...parents.flatMap((each) => ['-p', each]), `${side}^{tree}`),
    check: (head: string, strength = 'inferred') =>
      refuseWorkflows(
        { path: join(path, '.git'), head, upstream: [main, pushed] },
        { mandate: { strength } },
        new AbortController().signal,
      ),
  }
}

test('a merge may not set back a workflow, though a pushed commit changed it too', async () => {
  const { old, main, pushed, on, merge, check } = history()
  const work = on(main, { 'a.txt': 'a' })
  const setBack = merge(old, pushed, old)
  const heads = {
    'to an old version': setBack,
    'below a later commit': on(setBack, { 'b.txt': 'b' }),
    "to the base's version": merge(work, work, pushed),
    'among three parents': merge(old, main, work, old),
  }
  for (const [how, head] of Object.entries(heads)) await expect(check(head), how).rejects.toThrow(`changes ${WORKFLOW}`)
  await expect(check(setBack, 'explicit')).resolves.toBeUndefined()
})

test("a merge may bring in the base's and a person's changes to a workflow", async () => {
  const { old, main, pushed, on, merge, check } = history()
  const withBase = merge(main, on(old, { 'a.txt': 'a' }), main)
  await expect(check(merge(pushed, withBase, pushed))).resolves.toBeUndefined()
})

test('a merge of too many parents to check is refused', async () => {
  const { main, on, merge, check } = history()
  const parents = Array.from({ length: 21 }, (_, i) => on(main, { 'a.txt': `${i}` }))
  await expect(check(merge(main, ...parents))).rejects.toThrow('too many merges')
})
