import { createServer } from 'node:http'
import { expect, onTestFinished } from 'vitest'
import { runCi } from '../../src/demo/ci.ts'
import { CI_FAILURE, FILES, REPOSITORY, WORDS } from '../../src/demo/repository.ts'
import { storyScript } from '../../src/demo/script.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { closeServer, listenLocally } from '../../src/support/local-server.ts'
import { startCli } from '../support/cli.ts'
import { scratchFolder, writeConfig } from '../support/service.ts'

const SECRETS = { DEEPSEEK_API_KEY: 'the-model-key', GITHUB_WEBHOOK_SECRET: 'the-webhook-secret' }

/** The real command against the stand-ins, hearing of events by webhook only or by polling only. */
export async function setUpStory(by: 'webhook' | 'polling', executor = {}) {
  const github = await startGitHub()
  const model = await startModel(storyScript(), { key: SECRETS.DEEPSEEK_API_KEY })
  onTestFinished(() => Promise.all([github.close(), model.close()]))
  const repository = github.createRepository(REPOSITORY, { files: FILES, writers: ['alice'] })
  github.traffic.quota.limit = Number.MAX_SAFE_INTEGER

  const entry = github.sourceEntry(REPOSITORY)
  const webhooksOnly = { webhookSecretEnv: 'GITHUB_WEBHOOK_SECRET', polling: { ...entry.polling, seconds: 3600 } }
  const configFile = writeConfig(scratchFolder(), {
    model: { baseUrl: model.url },
    executor,
    sources: { github: by === 'webhook' ? { ...entry, ...webhooksOnly } : entry },
    policy: { sources: { github: { allowed: ['alice'] } } },
  })
  const probe = createServer()
  const port = await listenLocally(probe)
  await closeServer(probe)
  if (by === 'webhook') github.webhooks.sendTo(`http://127.0.0.1:${port}/hooks/github`, SECRETS.GITHUB_WEBHOOK_SECRET)

  const start = () => startCli(configFile, { env: { ...SECRETS, GITHUB_TOKEN: github.token }, port })
  const story = {
    github,
    model,
    repository,
    service: await start(),
    kills: 0,
    up: Promise.resolve(),
    /** kill -9 at this very moment, then `meanwhile`, then a start. */
    crash(meanwhile = () => {}) {
      story.service.child.kill('SIGKILL')
      return (story.up = story.up.then(async () => {
        await story.service.kill()
        story.kills++
        meanwhile()
        story.service = await start()
      }))
    },
  }
  onTestFinished(() => story.up)
  return story
}

/** Plays the people's part, and checks each step. `act` may do more around what a person does. */
export async function playStory(story, act = async (action: () => void) => action()) {
  const { repository, model } = story
  const get = (path) => story.up.then(() => story.service.get(path))
  const tickets = async () => (await get('/api/tickets')).items
  const becomes = (state) => expect.poll(tickets, { timeout: 200_000, interval: 200 }).toMatchObject([state])
  const saidIn = (conversation) => conversation.commentsBy('helper').map(({ body }) => body.split('\n')[0])

  const issue = repository.openIssue('alice', WORDS.issue)
  const request = issue.comment('alice', `@helper ${WORDS.request}`)
  await becomes({ needs: 'review', pullRequests: [{ state: 'open' }], mandate: { strength: 'explicit' } })
  const [pull] = repository.pullRequests
  expect(pull.diff()).toContain("replace(/\\s+/g, '-')")

  const firstHead = pull.head
  const { passed, log } = await runCi(pull)
  expect([passed, log]).toEqual([false, expect.stringContaining(CI_FAILURE)])
  await expect.poll(() => pull.head, { timeout: 200_000 }).not.toBe(firstHead)
  await becomes({ stage: 'waiting' })

  await act(() =>
    pull.review('alice', {
      state: 'CHANGES_REQUESTED',
      comments: [{ path: 'slugify.js', line: 2, body: WORDS.review }],
    }),
  )
  await becomes({ needs: 'review' })
  expect((await runCi(pull)).passed).toBe(true)

  await act(() => pull.merge('alice'))
  await becomes({ state: 'ended', outcome: 'merged' })
  const [{ turns }] = await tickets()
  expect(repository.file('slugify.js')).toContain('trim()')

  const fromBot = pull.comment('coverage[bot]', '@helper coverage fell by 1%')
  await expect
    .poll(() => get(`/api/why?q=${encodeURIComponent(fromBot.url)}`).then(JSON.stringify))
    .toContain('own-pull-request')
  expect(await tickets()).toMatchObject([{ state: 'ended', turns }])

  await act(() => pull.comment('alice', WORDS.question))
  await expect
    .poll(() => saidIn(pull), { timeout: 200_000 })
    .toEqual([
      'The review is addressed. It is ready for another look.',
      'Yes: with a tab in the title it gives `big-widget`.',
    ])
  await becomes({ state: 'ended', outcome: 'merged' })

  expect(request.reactions).toMatchObject([{ content: 'eyes' }])
  expect(saidIn(issue)).toEqual([expect.stringMatching(/^On it/), expect.stringMatching(/^Fixed, with a test/)])
  expect(pull.reviews[0].comments[0].replies).toHaveLength(1)
  expect(repository.pullRequests).toHaveLength(1)
  // One Session throughout: its last request still holds the output of the first turn's commit.
  expect(model.requests.findLast(({ text }) => text.includes('big-widget')).results.join()).toContain(
    'Replace every space',
  )
}
