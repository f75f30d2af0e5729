import { expect, onTestFinished, test } from 'vitest'
import { triggerIdOf } from '../../src/domain/ids.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { call, steps } from '../../src/standins/model/script.ts'
import { startModel } from '../../src/standins/model/server.ts'
import { startTestService } from '../support/service.ts'

test('two instances on one repository, each a writer to the other, answer their own request and not each other', async () => {
  const github = await startGitHub()
  const model = await startModel(steps(call('report', { status: 'ready', summary: 'Looked.' })))
  onTestFinished(() => github.close())
  onTestFinished(() => model.close())
  const repository = github.createRepository('acme/widgets', { writers: ['alice', 'second'] })
  const source = github.sourceEntry('acme/widgets')
  const service = await startTestService(
    {
      model: { baseUrl: model.url, apiKeyEnv: null },
      sources: { one: source, two: { ...source, tokenEnv: 'SECOND_TOKEN' } },
      policy: { sources: { one: { sync: 'writers' }, two: { sync: 'writers' } } },
    },
    { env: { GITHUB_TOKEN: github.token, SECOND_TOKEN: github.accounts.classicToken('second') } },
  )
  const issue = repository.openIssue('alice', { title: 'Typo', body: '@helper and @second, have a look' })
  await expect.poll(() => issue.comments.map(({ author }) => author).sort()).toEqual(['helper', 'second'])

  const hearers = { helper: 'two', second: 'one' }
  const paths = issue.comments.map(({ id, author }) => `/api/triggers/${triggerIdOf(hearers[author], `comment:${id}`)}`)
  const heard = () => Promise.all(paths.map((path) => service.get(path)))
  await expect.poll(heard).toMatchObject([{ addressed: false }, { addressed: false }])
  expect((await heard()).map(({ kind }) => kind)).not.toContain('message')
  const ended = { state: 'ended', turns: 1 }
  await expect.poll(async () => (await service.get('/api/tickets')).items).toMatchObject([ended, ended])
  expect(issue.comments).toHaveLength(2)
})
