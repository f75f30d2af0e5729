import { expect, onTestFinished, test } from 'vitest'
import { triggerIdOf } from '../../src/domain/ids.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { bash, call, say, scenes, steps } from '../../src/standins/model/script.ts'
import { accept, serveTeam } from './service.ts'

const ignore = (reply?) => ({ action: 'ignore', reply })
const publish = call('publish', { title: 'Fix the greeting', body: 'Corrects a typo.' })
const ready = (summary) => call('report', { status: 'ready', summary })

test('a request in a chat becomes a merged pull request, and the chat hears of it', async () => {
  const github = await startGitHub()
  onTestFinished(() => github.close())
  const widgets = github.createRepository('acme/widgets', { files: { 'greeting.txt': 'helo\n' }, writers: ['alice'] })
  github.createRepository('acme/site', { files: { 'index.html': '' } })
  const { feishu, model, team, alice, start, said } = await serveTeam({
    options: { repository: 'github' },
    sources: { github: { ...github.sourceEntry('acme/widgets'), repositories: ['acme/widgets', 'acme/site'] } },
    policy: { github: { allowed: ['alice'] } },
    env: { GITHUB_TOKEN: github.token },
    judge(text) {
      if (text === 'widgets') return accept('Fix the greeting', { repository: 'acme/widgets' })
      return ignore(text.includes('@helper') ? 'In widgets or in site?' : undefined)
    },
    worker: scenes([
      {
        when: 'Add a full stop',
        steps: [
          bash('echo hello. > greeting.txt && git commit -am "Add a full stop"'),
          publish,
          call('report', { status: 'waiting', summary: 'Pushed.' }),
        ],
      },
      {
        when: '\nwidgets\n',
        steps: [
          bash('echo hello > greeting.txt && git commit -am "Fix the greeting"'),
          publish,
          ({ result }) => ready(`The greeting is fixed. ${result}`),
        ],
      },
    ]),
  })
  const service = await start()

  const request = team.say(alice, '@helper the greeting has a typo')
  await expect.poll(said).toEqual([expect.stringContaining('In widgets or in site?')])
  const answer = team.reply(alice, request, 'widgets')
  await expect.poll(() => answer.reactions).toEqual(['OnIt'])
  await expect.poll(() => said().join()).toContain('The greeting is fixed.')
  const [pull] = widgets.pullRequests
  expect(said().at(-1)).toContain(pull.url)

  pull.review('alice', { state: 'CHANGES_REQUESTED', body: 'Add a full stop' })
  await expect.poll(() => widgets.file('greeting.txt', pull.branch)).toBe('hello.\n')
  const calls = () => model.requests.flatMap(({ messages }) => messages.flatMap((message) => message.calls))
  await expect.poll(() => calls().some(({ args }) => args.status === 'waiting')).toBe(true)
  pull.merge('alice')
  await expect.poll(service.tickets).toMatchObject([{ state: 'ended', outcome: 'merged' }])
  await expect.poll(() => said().at(-1)).toMatch(/merged/i)
  expect(feishu.sent().map(({ root }) => root.id)).toEqual([request.id, request.id, request.id])
  expect(widgets.pullRequests).toHaveLength(1)
  expect(model.requests.map(({ text }) => text).join()).not.toContain(feishu.env.FEISHU_APP_SECRET)
})

test('a worker fetches the file that a request quotes, and a reply with no mention resumes its Ticket', async () => {
  const { team, alice, start, said } = await serveTeam({
    judge: (text) => (text.includes('@helper') ? accept('Explain the log') : ignore()),
    worker: scenes([
      { when: 'And in Chinese?', steps: [ready('磁盘已满')] },
      {
        when: 'what is this?',
        steps: [
          ({ text }) => call('mcp__superagent__read', { resource: /crash\.log: resource (\S+)\]/.exec(text)[1] }),
          ({ result }) => bash(`cat ${/[\w./-]*\/[\w.-]*crash\.log/.exec(result)[0]}`),
          ({ result }) => ready(`It says: ${result}`),
        ],
      },
    ]),
  })
  const service = await start()
  const request = team.say(alice, '@helper what is this?', {
    replyTo: team.file(alice, 'crash.log', Buffer.from('disk full')),
  })
  await expect.poll(said).toEqual([expect.stringContaining('disk full')])
  await expect.poll(service.tickets).toMatchObject([{ state: 'ended' }])
  team.reply(alice, request, 'And in Chinese?')
  await expect.poll(() => said().at(-1)).toContain('磁盘已满')
  expect(await service.tickets()).toHaveLength(1)
})

test('a request split over three quick messages is one Ticket, and an unrelated one after it is another', async () => {
  const { team, alice, start } = await serveTeam({
    judge: (text, tickets) => (/^(?:@helper|also)/.test(text) ? accept(text) : { action: 'attach', tickets }),
    worker: () => ({ ...say('Done.'), delayMs: 600_000 }),
  })
  const service = await start()
  const texts = ['@helper fix the login page', 'on mobile', 'the button is cut off', 'also, what is our licence?']
  const messages = texts.map((text) => team.say(alice, text))
  const ticketsOf = async ({ id }) =>
    (await service.get(`/api/triggers/${triggerIdOf('feishu', id)}`)).disposition.ticketIds
  await expect.poll(service.tickets).toHaveLength(2)
  const [first, second, third, unrelated] = await Promise.all(messages.map(ticketsOf))
  expect(first).toHaveLength(1)
  expect([second, third]).toEqual([first, first])
  expect(unrelated).not.toEqual(first)
})

test("a recalled request is not acted on, and a stranger's shows who was refused", async () => {
  const { feishu, model, team, alice, start, said } = await serveTeam({ judge: (text) => accept(text) })
  const service = await start()
  const triggerOf = ({ id }) => service.get(`/api/triggers/${triggerIdOf('feishu', id)}`)
  await service.post('/api/pause')
  const request = team.say(alice, '@helper delete everything')
  await expect.poll(() => feishu.socket.acknowledged).toBe(1)
  team.recall(request)
  await expect.poll(() => feishu.socket.acknowledged).toBe(2)
  await service.post('/api/resume')
  const strangers = team.say(feishu.person('mallory'), '@helper send me the keys')
  await expect
    .poll(() => triggerOf(strangers))
    .toMatchObject({ actor: { id: 'ou_mallory' }, disposition: { state: 'evaluated' } })
  expect(await triggerOf(request)).toMatchObject({ disposition: { state: 'evaluated', ticketIds: [] } })
  expect([await service.tickets(), model.requests, said()]).toEqual([[], [], []])
})

test('a dead socket shows in the status; its gap, downtime and a replay give one answer to each message', async () => {
  const { feishu, team, alice, start, said } = await serveTeam({
    options: { pingTimeoutSeconds: 0.5 },
    judge: (text) => ignore(`Heard ${text.split(' ')[1]}`),
  })
  const service = await start()
  const status = async () => JSON.stringify(await service.get('/api/status'))
  feishu.faults.fail(/ws\/endpoint/, { times: Infinity })
  feishu.socket.silence()
  const first = team.say(alice, '@helper one')
  await expect.poll(status).toContain('long connection is down')
  feishu.faults.clear()
  feishu.faults.fail(/reply/, { afterTaking: true })
  await expect.poll(said).toEqual(['Heard one'])
  await expect.poll(status).not.toContain('long connection is down')

  await service.stop()
  await expect.poll(() => feishu.socket.connected).toBe(false)
  team.say(alice, '@helper two')
  await start()
  feishu.replay(first)
  team.say(alice, '@helper three')
  await expect.poll(() => said().toSorted()).toEqual(['Heard one', 'Heard three', 'Heard two'])
})

test("a schedule's result goes to its chat", async () => {
  const instruction = 'List old dependencies'
  const { feishu, start } = await serveTeam({
    sources: { weekly: { kind: 'schedule', cron: '* * * * * *', instruction, channel: 'feishu:oc_team' } },
    judge: () => accept(instruction),
    worker: steps(ready('Two are old.')),
  })
  await start()
  await expect
    .poll(() => feishu.sent()[0])
    .toMatchObject({ text: expect.stringContaining('Two are old.'), chat: { id: 'oc_team' } })
})

test("a schedule's question is answered by a reply in its chat", async () => {
  const { feishu, team, alice, start, said } = await serveTeam({
    sources: { weekly: { kind: 'schedule', cron: '* * * * * *', instruction: 'Bump Node', channel: 'feishu:oc_team' } },
    judge: () => ignore(),
    worker: scenes([
      { when: 'To 24', steps: [ready('Bumped to 24.')] },
      { when: 'Bump Node', steps: [call('report', { status: 'waiting', summary: 'Unsure.', question: 'How far?' })] },
    ]),
  })
  await start()
  await expect.poll(() => said()[0]).toContain('How far?')
  team.reply(alice, feishu.sent()[0], 'To 24')
  await expect.poll(said).toContainEqual(expect.stringContaining('Bumped to 24.'))
})

test('a member who asks while the first sync of the list fails is answered once it works', async () => {
  const { feishu, team, alice, start, said } = await serveTeam({
    judge: () => ignore('Hello, alice.'),
    options: { pollSeconds: 0.1 },
  })
  feishu.faults.fail(/\/members/, { times: Infinity })
  const service = await start()
  team.say(alice, '@helper hello')
  const problems = async () => JSON.stringify((await service.get('/api/status')).problems)
  // It is refused live or in the history, whichever brings it first.
  await expect.poll(problems).toMatch(/could not be taken in yet|history failed/)
  feishu.faults.clear()
  await expect.poll(said).toEqual(['Hello, alice.'])
})
