import { spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Executor } from '../../src/executor/executor.ts'
import { refuseMergedWork } from '../../src/executor/publish/checks.ts'
import { bash, call, say, steps } from '../../src/standins/model/script.ts'
import { createRepository } from '../support/repository.ts'
import { scratchFolder } from '../support/service.ts'
import { commit, publish, report, startTeam } from './team.ts'

test("a worker rebases after the base moved, but never pushes over a person's commit", async () => {
  const repository = createRepository()
  const branch = () => repository.agentBranches()[0]
  const meanwhile = (change: () => unknown) => () => (change(), call('sync'))
  const team = await startTeam(
    steps(
      commit('a.txt', 'a'),
      publish(),
      meanwhile(() => repository.commit({ 'moved.txt': 'moved' }, 'Move on')),
      bash('git rebase -q origin/main'),
      publish(),
      meanwhile(() => {
        repository.git('switch', '-q', branch())
        repository.commit({ 'alice.txt': 'hers' }, 'Help out')
        repository.git('switch', '-q', 'main')
      }),
      commit('b.txt', 'b'),
      publish(),
      () => bash(`git rebase -q origin/${branch()}`),
      publish(),
      bash('git reset -q --soft origin/main; git commit -qm Squash'),
      publish(),
      () => publish({ base: branch() }),
      report('ready'),
    ),
    { repository },
  )
  const ticket = await team.ask('go')
  await ticket.ended()

  expect(repository.git('log', '--format=%s', branch()).split('\n')).toEqual([
    'Write b.txt',
    'Help out',
    'Write a.txt',
    'Move on',
    'Begin',
  ])
  expect(team.results().filter((each) => each.includes("someone else's commits"))).toHaveLength(3)
})

test('an empty repository gets its first commit, with no prepare command run', async () => {
  const repository = createRepository({})
  const team = await startTeam(steps(publish(), commit('README.md', 'New'), publish(), report('ready')), {
    repository,
    settings: { executor: { prepare: 'false' } },
  })
  const ticket = await team.ask('go')
  await ticket.ended()

  expect(team.requests[0].text).toContain('no commits yet')
  expect(team.results()[0]).toContain('nothing to publish')
  expect(repository.git('show', `${repository.agentBranches()[0]}:README.md`)).toBe('New')
  expect((await team.service.get(`/api/tickets/${ticket.id}/diff`)).patch).toContain('+New')
})

test('a shallow checkout on a detached HEAD, as in CI, is worked from, and a checked-out branch is not moved', async () => {
  const origin = createRepository()
  origin.commit({ 'README.md': 'Second' })
  const repository = createRepository({})
  repository.git('fetch', '-q', '--depth=1', `file://${origin.path}`, 'main')
  repository.git('switch', '-q', '--detach', 'FETCH_HEAD')
  const checkOutItsBranch = () => (repository.git('switch', '-q', repository.agentBranches()[0]), commit('b.txt', 'b'))
  const team = await startTeam(steps(commit('a.txt', 'a'), publish(), checkOutItsBranch, publish(), report('ready')), {
    repository,
  })
  const ticket = await team.ask('go')
  await ticket.ended()

  expect(repository.git('ls-tree', '--name-only', 'HEAD')).toBe('README.md\na.txt')
  expect(repository.git('status', '--porcelain')).toBe('')
  expect(await ticket.refusals()).toEqual([expect.stringContaining('currently checked out')])
})

test('nested submodules are checked out, and one that cannot be had is only a warning', async () => {
  const parent = scratchFolder()
  const [inner, library, repository] = ['inner', 'library', 'widgets'].map((name) =>
    createRepository({ 'name.txt': name }, { name, parent }),
  )
  const addTo = (outer, url, path) => {
    outer.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', url, path)
    outer.commit({})
  }
  addTo(library, inner.path, 'inner')
  addTo(repository, '../library', 'vendor/library')
  repository.git('config', '-f', '.gitmodules', 'submodule.odd.path', 'odd')
  repository.git('config', '-f', '.gitmodules', 'submodule.odd.url', 'ext::false')
  repository.commit({})
  const look = bash('cat vendor/library/name.txt vendor/library/inner/name.txt; git status --porcelain')
  const team = await startTeam(steps(look, call('sync'), commit('a.txt', 'a'), publish(), report('ready')), {
    repository,
  })
  await (await team.ask('go')).ended()

  expect(team.results()[0].trim()).toBe('libraryinner')
  expect(team.requests[0].text).toContain('The submodule odd could not be fetched')
  expect(team.results()[1]).not.toContain('vendor')
  expect(repository.agentBranches()).toHaveLength(1)
})

test('LFS files are checked out and published where git-lfs is installed, and are said to be missing where it is not', async () => {
  const installed = spawnSync('git', ['lfs', 'version']).status === 0
  const placeOf = (oid: string) => `.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`
  const oid = hash('sha256', 'old art\n')
  const repository = createRepository({
    '.gitattributes': '*.bin filter=lfs -text\n',
    'old.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 8\n`,
    [placeOf(oid)]: 'old art\n',
  })
  const team = await startTeam(steps(bash('cat old.bin'), commit('new.bin', 'new art'), publish(), report('ready')), {
    repository,
  })
  await (await team.ask('go')).ended()

  const published = installed
    ? readFileSync(join(repository.path, placeOf(hash('sha256', 'new art\n'))), 'utf8').trim()
    : repository.git('show', `${repository.agentBranches()[0]}:new.bin`)
  expect(published).toBe('new art')
  expect(team.results()[0]).toContain(installed ? 'old art' : oid)
  expect(team.requests[0].text.includes('LFS files could not be fetched')).toBe(!installed)
})

test('a file of the default branch is read from the mirror, by any path that a model may give', async () => {
  const repository = createRepository({ 'docs/a.md': 'One', 'logo.png': 'P\0NG', 'big.txt': 'x'.repeat(300_000) })
  const { service } = await startTeam(() => say('Done.'), { repository })
  const executor = new Executor(service.context, service.sources)
  const read = (path: string) => executor.readFile({ source: 'local', name: 'widgets' }, path)

  expect(await read('./docs/a.md')).toBe('One')
  repository.commit({ 'docs/a.md': 'Two' })
  expect(await read('/docs/a.md')).toBe('Two')
  expect(await read('docs/')).toBe('a.md')
  for (const path of ['../.git/config', '--help', 'missing\nHEAD:docs/a.md']) expect(await read(path)).toBeUndefined()
  await expect(read('logo.png')).rejects.toThrow('not a text file')
  await expect(read('big.txt')).rejects.toThrow('over 256 KB')
})

test('commits that were squashed into the base are not proposed a second time', async () => {
  const repository = createRepository()
  repository.git('switch', '-qc', 'work')
  const published = repository.commit({ 'a.txt': 'a' })
  const onTop = repository.commit({ 'b.txt': 'b' })
  repository.git('switch', '-q', 'main')
  const squashed = repository.commit({ 'a.txt': 'a' }, 'Squashed')
  const afresh = repository.commit({ 'b.txt': 'b' })
  const ticket = { branch: 'agent/a', heads: [published], pullRequests: [{ branch: 'agent/a', state: 'merged' }] }
  const check = (head) => refuseMergedWork({ path: join(repository.path, '.git'), head }, ticket, squashed)

  await expect(check(onTop)).rejects.toThrow(`git rebase --onto "$SUPERAGENT_BASE" ${published}`)
  await expect(check(afresh)).resolves.toBeUndefined()
})
