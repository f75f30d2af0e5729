import { existsSync, globSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { Directory } from '../../src/executor/directory/directory.ts'
import { readState } from '../../src/executor/directory/folder.ts'
import { bash, scenes, steps } from '../../src/standins/model/script.ts'
import { createRepository } from '../support/repository.ts'
import { scratchFolder } from '../support/service.ts'
import { commit, publish, report, startTeam } from './team.ts'

test('directories are reclaimed but for unpublished work, and both Tickets resume, in a state folder that moved', async () => {
  const repository = createRepository({ '.gitignore': 'modules\n' })
  const script = scenes([
    { when: 'once more', steps: [bash('cat *.txt modules'), commit('more.txt', 'more'), publish(), report('ready')] },
    { when: 'ship it', steps: [commit('a.txt', 'shipped'), publish(), report('ready', 'It is shipped.')] },
    { when: 'draft it', steps: [commit('a.txt', 'drafted'), report('ready')] },
  ])
  const executor = {
    prepare: 'sleep 600 & echo installed >modules; echo Installing >/dev/stderr',
    reclaimAfterHours: 0,
  }
  const before = await startTeam(script, { repository, settings: { executor } })
  const asked = [await before.ask('ship it', { thread: 'a' }), await before.ask('draft it', { thread: 'b' })]
  await Promise.all(asked.map((each) => each.ended()))
  await before.service.stop()
  const folder = scratchFolder()
  renameSync(join(before.service.folder, 'state'), join(folder, 'state'))
  renameSync(join(folder, 'state/mirrors'), join(folder, 'lost'))

  const team = await startTeam(script, { repository, folder, settings: { executor } })
  const [shipped, drafted] = asked.map(({ id }) => team.watch(id))
  await expect.poll(() => existsSync(shipped.folder().root)).toBe(false)
  await expect.poll(() => readState(drafted.folder())).toMatchObject({ phase: 'trimmed', kept: true })
  expect(readdirSync(drafted.folder().work)).toEqual(['.git', '.gitignore', 'a.txt'])
  expect((await team.service.get(`/api/tickets/${shipped.id}/transcript`)).items).toContainEqual(
    expect.objectContaining({ text: 'Installing' }),
  )

  await team.send('once more', { thread: 'a' })
  await shipped.ended(2)
  expect(team.results()[0].trim()).toBe('shipped\ninstalled')
  expect(team.requests[0].messages[1].text).toMatch(
    /checked out anew.*taking over.*ship it.*It is shipped.*opened it again/s,
  )

  await team.send('once more', { thread: 'b' })
  await drafted.ended(2)
  expect(team.results().at(-4).trim()).toBe('drafted\ninstalled')
  expect(team.requests.at(-1).text).not.toContain('taking over')
  expect(repository.agentBranches().map((branch) => repository.git('rev-list', '--count', branch))).toEqual(['3', '3'])
})

test('a new Ticket adopts the spare worker, at the newest commit, and another spare takes its place', async () => {
  const team = await startTeam(
    steps(bash('cat README.md; echo $SUPERAGENT_TICKET'), commit('a.txt', 'a'), publish(), report('ready')),
    {
      settings: { executor: { spare: true } },
    },
  )
  const tickets = join(team.service.folder, 'state/tickets')
  const checkedOut = () => globSync(join(tickets, 'spare-*')).filter((root) => readState({ root })?.checkout)
  await expect.poll(checkedOut).toHaveLength(1)
  team.repository.commit({ 'README.md': 'Newer\n' })
  const ticket = await team.ask('go')
  await ticket.ended()

  expect(basename(ticket.folder().root)).toMatch(/^spare-/)
  expect(team.results()[0].trim()).toBe(`Newer\n${ticket.id}`)
  expect(team.repository.git('log', '-1', '--format=%(trailers)', ...team.repository.agentBranches())).toBe(
    'Requested-by: alice',
  )
  await expect.poll(checkedOut).toHaveLength(2)
  await team.service.stop()
  expect(readdirSync(tickets).toSorted()).toEqual([basename(ticket.folder().root), ticket.id])

  // Someone frees the space by hand, and leaves the link.
  rmSync(ticket.folder().root, { recursive: true })
  expect(new Directory({ stateDir: join(tickets, '..') }, ticket.id, null).state).toEqual({ phase: 'fresh' })
})
