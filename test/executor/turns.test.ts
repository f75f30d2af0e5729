import { execFileSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { expect, test } from 'vitest'
import { bash, call, say, scenes, steps } from '../../src/standins/model/script.ts'
import { inputsIn } from '../../src/store/queries/inputs.ts'
import { commit, gate, publish, report, startTeam } from './team.ts'

const running = (marker: string) =>
  execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line === `sleep ${marker}`)

test("messages steer a long command within one turn, and a stranger's waits for the next", async () => {
  const held = gate(bash('sleep 600', { timeoutMs: 600_000 }))
  const team = await startTeam(
    scenes([
      { when: 'mischief', steps: [report('waiting')] },
      { when: 'in red', steps: [call('job_kill', { job_id: 'bash-1' }), report('ready', 'Red and round.')] },
      { when: 'paint', steps: [held.step] },
    ]),
  )
  const ticket = await team.ask('paint it')
  await held.reached
  await Promise.all([team.send('in red'), team.send('and round'), team.send('mischief', { actor: 'mallory' })])
  await expect.poll(() => inputsIn(team.service.context.store.db, ticket.id, ['offered'])).toHaveLength(2)
  held.open()
  await ticket.ended(2)

  const steered = team.requests[1].text
  expect(steered).toMatch(/arrived while you were working/)
  expect(['in red', 'and round', 'mischief'].map((text) => steered.split(text).length - 1)).toEqual([1, 1, 0])
  expect(team.requests.at(-1).text.split('in red')).toHaveLength(2)
  expect(await ticket.messages()).toEqual(['Red and round.'])
})

test('a retry and a stop each take every process, and the Session goes on between them', async () => {
  const [first, second] = [String(randomInt(1e6, 1e7)), String(randomInt(1e7, 1e8))]
  const spawn = (marker) =>
    bash(`setsid nohup sleep ${marker} >/dev/null 2>&1 & sleep ${marker}`, { timeoutMs: 600_000 })
  const team = await startTeam(
    scenes([
      { when: 'try again', steps: [spawn(second)] },
      { when: 'build', steps: [spawn(first)] },
    ]),
  )
  const ticket = await team.ask('build it')
  await expect.poll(() => running(first)).toHaveLength(2)
  const { session } = await ticket.read()

  await team.service.post(`/api/tickets/${ticket.id}/retry`)
  await expect.poll(() => running(second)).toHaveLength(2)
  expect(running(first)).toEqual([])
  expect((await ticket.read()).session).toEqual(session)
  expect(team.requests.at(-1).text).toContain('repeated="you may have seen this"')

  await team.send('stop')
  await expect.poll(() => running(second)).toEqual([])
  expect(await ticket.read()).toMatchObject({ outcome: 'stopped' })
})

test('a waiting Ticket holds no slot, and its follow-up goes ahead of a new launch', async () => {
  const held = gate(report('ready'))
  const order: string[] = []
  const note = (name, reply) => () => (order.push(name), reply)
  const team = await startTeam(
    scenes([
      { when: 'blue', steps: [note('follow-up', report('ready'))] },
      { when: 'first job', steps: [report('blocked', 'Unclear.', { question: 'Which colour?' })] },
      { when: 'second job', steps: [held.step] },
      { when: 'third job', steps: [note('launch', report('ready'))] },
    ]),
    { repository: null, settings: { executor: { maxWorkers: 1 } } },
  )
  const first = await team.ask('first job', { thread: 'a' })
  await team.ask('second job', { thread: 'b' })
  await held.reached
  const third = await team.ask('third job', { thread: 'c' })
  await team.send('blue', { thread: 'a' })
  await first.until({ stage: 'queued' })
  held.open()
  await third.ended()

  expect(order).toEqual(['follow-up', 'launch'])
  expect(await first.messages()).toEqual(['Unclear.\n\nWhich colour?', 'All done.'])
  expect(team.requests[0].text).toContain('has no repository')
  expect(team.requests[0].tools).not.toContain('mcp__superagent__publish')
})

test('a flood of replies is capped, bad calls are explained, and a silent turn is prompted once', async () => {
  const flood = { calls: Array.from({ length: 30 }, (_, i) => ({ name: 'reply', args: { text: `Reply ${i}` } })) }
  const team = await startTeam(
    scenes([
      {
        when: 'ended with no Report',
        steps: [flood, call('mcp__superagent__read', { resource: 'local:one' }), report('ready')],
      },
      {
        when: 'chatter',
        steps: [
          call('report', { status: 'finished', summary: 'x' }),
          call('acknowledge', { trigger: 'tr-unknown', text: 'x' }),
          call('mcp__superagent__read', { resource: 'local:private' }),
          call('follow', { thread: 'local:private' }),
          call('unfollow', { thread: 'one', reason: 'x' }),
          ({ cue }) => call('hand_back', { trigger: /tr-\w+/.exec(cue)[0], reason: 'x' }),
          say('Nobody reads this.'),
        ],
      },
    ]),
    { repository: null },
  )
  await team.send('confidential', { thread: 'private', actor: 'mallory' })
  const ticket = await team.ask('chatter')
  await ticket.ended(2)

  expect(await ticket.messages()).toHaveLength(21)
  expect(await ticket.refusals()).toEqual(
    ['status', 'not a Trigger', 'can read', 'can follow', 'started from', 'founded', '20 messages an hour'].map(
      (text) => expect.stringContaining(text),
    ),
  )
  expect(team.results().filter((each) => each.includes('Nothing was sent'))).toHaveLength(10)
  expect(team.results().at(-2)).toMatch(/from="alice \(person\)".*instructs="yes">\nchatter.*Reply 0/s)
})

test('while paused a turn finishes, told that its writes wait, and publishes after the pause', async () => {
  const held = gate(call('reply', { text: 'Nearly.' }))
  const team = await startTeam(
    scenes([
      { when: 'no longer held', steps: [publish(), report('ready')] },
      { when: 'change', steps: [commit('a.txt', 'a'), held.step, publish(), report('waiting')] },
    ]),
  )
  const ticket = await team.ask('change it')
  await held.reached
  await team.service.post('/api/pause')
  held.open()
  await ticket.until({ stage: 'queued', turns: 1 })
  expect(team.results().slice(1, 3)).toEqual([expect.stringContaining('queued'), expect.stringContaining('paused')])
  expect(team.repository.agentBranches()).toEqual([])

  await team.service.post('/api/resume')
  await ticket.ended(2)
  expect(team.repository.agentBranches()).toHaveLength(1)
})

test('a turn that the service cut off goes on after the next start, with nothing said twice', async () => {
  const held = gate(report('ready'))
  const work = [call('reply', { text: 'Nearly.' }), publish()]
  const before = await startTeam(steps(commit('a.txt', 'a'), ...work, held.step))
  const { id } = await before.ask('change it')
  await held.reached
  const after = await before.restart(scenes([{ when: 'was cut off', steps: [...work, report('ready')] }]))
  const ticket = after.watch(id)
  await ticket.ended(2)

  expect(after.results().at(-3)).toContain('already sent')
  expect(await ticket.messages()).toEqual(['Nearly.', 'All done.'])
  expect(after.repository.git('rev-list', '--count', ...after.repository.agentBranches())).toBe('2')
})
