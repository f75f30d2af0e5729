import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { bash, say, scenes } from '../../src/standins/model/script.ts'
import { findCheckpoint } from '../../src/store/queries/checkpoints.ts'
import { startPostgres } from '../support/postgres.ts'
import { createRepository } from '../support/repository.ts'
import { scratchFolder } from '../support/service.ts'
import { commit, gate, MODEL_KEY, publish, report, startTeam } from './team.ts'

let postgres
beforeAll(async () => void (postgres = await startPostgres()))
afterAll(() => postgres.stop())

/** Answers the way to start a node, each with its own state folder unless given an earlier one's. */
async function fleet(script, repository) {
  const env = { DEEPSEEK_API_KEY: MODEL_KEY, DATABASE_URL: await postgres.createDatabase() }
  const settings = { database: { urlEnv: 'DATABASE_URL' }, executor: { prepare: 'echo installed >modules' } }
  return (folder = scratchFolder()) => startTeam(script, { repository, env, settings, folder })
}

test('a Ticket goes on with its Session and unpublished work on another node, and again when it comes back', async () => {
  const repository = createRepository({ '.gitignore': 'modules\n', 'old.txt': 'old\n', 'kept.txt': 'kept\n' })
  const look = bash('git log --format=%s; git status --porcelain --branch; cat modules')
  const held = gate(report('waiting'))
  const startNode = await fleet(
    scenes([
      { when: 'finish it', steps: [look, publish(), report('ready')] },
      { when: 'was cut off', steps: [look, commit('b.txt', 'b'), report('waiting')] },
      {
        when: 'begin it',
        steps: [
          commit('a.txt', 'a'),
          bash('git switch -qc mine; rm old.txt; echo more >>kept.txt; echo new >new.txt'),
          held.step,
        ],
      },
    ]),
    repository,
  )
  const first = await startNode()
  const { id, folder } = await first.ask('begin it')
  await held.reached
  const second = await startNode()
  await first.service.stop()

  await second.watch(id).until({ stage: 'waiting', turns: 2 })
  expect(second.results().at(-3).trim()).toBe(
    'Write a.txt\nBegin\n## mine\n M kept.txt\n D old.txt\n?? new.txt\ninstalled',
  )
  expect(second.requests[0].text).not.toContain('taking over')
  await second.service.stop()

  writeFileSync(join(folder().work, 'late.txt'), 'only here')
  const back = await startNode(first.service.folder)
  await back.send('finish it')
  await back.watch(id).ended(3)
  expect(back.results().at(-3).trim()).toBe('Write b.txt\nWrite a.txt\nBegin\n## mine\ninstalled')
  expect(repository.git('show', `${repository.agentBranches()[0]}:new.txt`)).toBe('new')
  const aside = join(first.service.folder, 'state/set-aside')
  expect(readFileSync(join(aside, readdirSync(aside)[0], 'work/late.txt'), 'utf8')).toBe('only here')
})

test('a Session outlasts a second takeover that comes before the first has made a checkpoint', async () => {
  const held = gate(report('waiting'))
  const script = scenes([
    { when: 'was cut off', steps: [report('ready')] },
    { when: 'go on', steps: [held.step] },
    { when: 'begin it', steps: [bash('expr 6000 + 789'), report('waiting')] },
  ])
  const startNode = await fleet(script, null)
  const first = await startNode()
  const ticket = await first.ask('begin it')
  await ticket.until({ stage: 'waiting', turns: 1 })
  const { session } = await ticket.read()
  await first.service.stop()

  const second = await startNode()
  vi.spyOn(second.service.context.engine, 'saveCheckpoint').mockRejectedValue(new Error('The node is cut off'))
  await second.send('go on')
  await held.reached
  await expect.poll(async () => (await second.watch(ticket.id).read()).session.id).not.toBe(session.id)
  await second.service.stop()

  const third = await startNode()
  await third.watch(ticket.id).ended(3)
  expect(third.results()[0].trim()).toBe('6789')
})

test('what was reported on is kept, though its node goes before the turn ends', async () => {
  const held = gate(say('Done.'))
  const script = scenes([
    { when: 'go on', steps: [bash('cat sum'), report('ready')] },
    { when: 'begin it', steps: [bash('expr 6000 + 789 | tee sum'), report('waiting'), held.step] },
  ])
  const startNode = await fleet(script, null)
  const first = await startNode()
  const { id } = await first.ask('begin it')
  await held.reached
  vi.spyOn(first.service.context.engine, 'saveCheckpoint').mockRejectedValue(new Error('The node is cut off'))
  await first.service.stop()

  const second = await startNode()
  await second.send('go on')
  await second.watch(id).ended(2)
  expect(second.results().filter((result) => result.trim() === '6789')).toHaveLength(2)
})

test('work that does not fit is said to be on one node only, and a replaced Assignment saves nothing', async () => {
  const script = scenes([{ when: 'grow', steps: [bash('head -c 34000000 /dev/urandom >data'), report('waiting')] }])
  const node = await (await fleet(script, null))()
  const ticket = await node.ask('grow')
  await ticket.until({ stage: 'waiting', turns: 1 })

  const { store, engine } = node.service.context
  expect(await ticket.refusals()).toEqual([expect.stringMatching(/work is on this node only.*32 MB/)])
  expect(await findCheckpoint(store.db, ticket.id)).toMatchObject({ session: expect.any(String), work: null })
  const { id } = await store.db.selectFrom('assignments').select('id').executeTakeFirstOrThrow()
  await expect(engine.saveCheckpoint(id, { id: 'late', session: null, work: null })).rejects.toThrow('is over')
})
