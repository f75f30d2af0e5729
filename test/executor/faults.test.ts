import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readState, writeState } from '../../src/executor/directory/folder.ts'
import { bash, fail, scenes, steps } from '../../src/standins/model/script.ts'
import { createRepository } from '../support/repository.ts'
import { gate, MODEL_KEY, report, startTeam } from './team.ts'

const finish = scenes([{ when: 'Inputs', steps: [report('ready')] }])

test('a missing key, a full disk and an agent that does not start are Problems that launches wait for', async () => {
  const team = await startTeam(finish, { env: {}, repository: null })
  const shown = (text: string) =>
    expect.poll(team.problems).toEqual([expect.objectContaining({ message: expect.stringContaining(text) })])
  await shown('DEEPSEEK_API_KEY is not set')
  const ticket = await team.ask('go')

  writeFileSync(join(team.service.folder, '.env'), `DEEPSEEK_API_KEY=${MODEL_KEY}`)
  await team.reconfigure({ executor: { minFreeDiskMb: 2 ** 40 } })
  await shown('MB are free')
  await team.reconfigure({ executor: { agent: { command: ['no-such-agent'] } } })
  await shown('The agent did not start')
  await ticket.until({ stage: 'queued', crashes: 0, turns: 0 })

  await team.reconfigure({})
  await ticket.ended()
  expect(await team.problems()).toEqual([])
})

test('an exhausted balance is one Problem, and Tickets go on by themselves after it', async () => {
  let balance = false
  const team = await startTeam((request) => (balance ? finish(request) : fail(402, 'Insufficient Balance')), {
    repository: null,
    settings: { executor: { maxWorkers: 1 } },
  })
  const [first, second] = [await team.ask('go', { thread: 'a' }), await team.ask('go', { thread: 'b' })]
  await first.until({ stage: 'queued', turns: 1, crashes: 0 })
  const probes = team.model.requests.length
  await expect.poll(() => team.model.requests.length).toBeGreaterThan(probes)
  expect(await team.problems()).toMatchObject([{ key: 'model' }])
  expect(team.requests).toHaveLength(1)

  balance = true
  await Promise.all([first.ended(2), second.ended(1)])
  expect(await team.problems()).toEqual([])
  expect(await first.messages()).toEqual(['All done.'])
})

test("one repository's misnamed model holds up only its own Tickets", async () => {
  const executor = { repositories: { widgets: { model: 'misnamed' } } }
  const script = (request) => (request.model === 'misnamed' ? fail(404, 'Model not found') : finish(request))
  const team = await startTeam(script, { settings: { executor } })
  const ticket = await team.ask('go')
  await ticket.until({ needs: 'undelivered' })
  expect(await ticket.attentions()).toMatchObject([{ text: expect.stringContaining('the model misnamed') }])

  await team.reconfigure({ executor, sources: { local: { kind: 'inbox' } } })
  await (await team.ask('go', { thread: 'elsewhere' })).ended()
})

test('at its budget a Ticket asks a person, and goes on once approved', async () => {
  const costly = { ...bash('true'), usage: { input: 900, cached: 600, output: 100 } }
  const cheap = { ...report('ready'), usage: { input: 1, cached: 0, output: 1 } }
  const team = await startTeam(steps(costly, cheap), {
    repository: null,
    settings: { limits: { tokensPerTicket: 1000 } },
  })
  const ticket = await team.ask('go')
  await ticket.until({ needs: 'budget' })
  expect(team.requests).toHaveLength(1)
  expect((await team.service.get(`/api/tickets/${ticket.id}`)).usage).toMatchObject({
    input: 300,
    cached: 600,
    output: 100,
  })

  await team.service.post(`/api/tickets/${ticket.id}/approve`)
  await ticket.ended(2)
})

test('a repository that is not there and a failed prepare command show their cause, and the Ticket goes on once fixed', async () => {
  const repository = createRepository()
  const executor = { prepare: 'cat setup.txt' }
  const sources = { local: { kind: 'inbox', repository: join(repository.path, 'gone/widgets') } }
  const team = await startTeam(finish, { repository, settings: { executor, sources } })
  const ticket = await team.ask('go')
  const asks = (pattern: RegExp) =>
    expect.poll(ticket.attentions).toMatchObject([{ kind: 'undelivered', text: expect.stringMatching(pattern) }])
  await asks(/could not be checked out.*gone\/widgets/s)

  await team.reconfigure({ executor })
  await team.service.post(`/api/tickets/${ticket.id}/retry`)
  await asks(/`cat setup.txt` failed with exit code 1.*No such file/s)

  repository.commit({ 'setup.txt': 'Here now' })
  await team.service.post(`/api/tickets/${ticket.id}/retry`)
  await ticket.ended()
})

test('a stalled agent is restarted, and the third time in a row a person is asked', async () => {
  const team = await startTeam(gate(report('ready')).step, {
    repository: null,
    settings: { executor: { stallSeconds: 1 } },
  })
  const ticket = await team.ask('go')
  await ticket.until({ needs: 'undelivered', turns: 3 })
  expect(await ticket.attentions()).toMatchObject([{ text: expect.stringContaining('no sign of life') }])
})

test.for(['fresh', 'in-use'])('the locks of a killed git are gone from a directory that was %s', async (phase) => {
  const team = await startTeam(
    scenes([
      { when: 'Now commit', steps: [bash('git commit -q --allow-empty -m Again && echo committed'), report('ready')] },
      { when: 'Begin', steps: [bash('touch .git/index.lock .git/refs/heads/work.lock'), report('waiting')] },
    ]),
  )
  const ticket = await team.ask('Begin')
  await ticket.until({ stage: 'waiting' })
  writeState(ticket.folder(), phase === 'fresh' ? { phase } : readState(ticket.folder()))
  await team.send('Now commit')
  await ticket.ended(2)
  expect(team.results().at(-2).trim()).toBe('committed')
})
