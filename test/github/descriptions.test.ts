import { validate } from '@octokit/graphql-schema'
import { expect, test } from 'vitest'
import { queries } from '../../src/sources/github/api/queries.ts'
import type { Exchange } from '../../src/standins/github/traffic.ts'
import { judge } from './openapi.ts'
import { callTool, createRig, REPOSITORY } from './rig.ts'

test.each(Object.entries(queries))("the query %s fits GitHub's GraphQL schema", (_name, query) => {
  expect(validate(query)).toEqual([])
})

test("our requests and the stand-in's answers fit GitHub's OpenAPI description", async () => {
  const rig = await createRig('polling', { repositories: ['acme/*'], receive: ['ci'] })
  const exchanges = new Map<string, Exchange>()
  rig.github.traffic.on('exchange', (exchange) => exchanges.set(JSON.stringify(exchange), exchange))
  await useEverything(rig)

  const judged = [...exchanges.values()].filter(({ path, status }) => path !== '/graphql' && status !== 403).map(judge)
  expect([
    ...new Set(judged.flatMap(({ operation, faults }) => faults.map((fault) => `${operation}: ${fault}`))),
  ]).toEqual([])
  expect(new Set(judged.map(({ operation }) => operation)).size).toBeGreaterThanOrEqual(40)
})

test('the description is able to refuse', () => {
  const exchange = {
    method: 'POST',
    path: '/repos/a/b/issues/1/comments?x=1',
    request: '{}',
    status: 201,
    response: '{}',
  }
  expect(judge(exchange).faults).toHaveLength(3)
})

async function useEverything(rig: Awaited<ReturnType<typeof createRig>>): Promise<void> {
  const { github, repository } = rig
  const issue = repository.openIssue('alice', { title: 'Bug', body: '@helper look' })
  await rig.start()
  const { source } = rig
  issue.assign('alice', 'helper')
  issue.comment('alice', '@helper now')
  repository.push('helper', 'agent/fix', { 'a.js': 'two\n' })
  for (const title of ['Fix', 'Fix it']) {
    const content = { repository: REPOSITORY, branch: 'agent/fix', head: '', title, body: '', draft: false }
    await source.write(rig.outgoing(REPOSITORY, { type: 'pull-request', ...content }))
  }
  const pull = repository.pullRequests[0]!
  const comments = [{ path: 'a.js', line: 2, startLine: 1, body: 'Why?' }]
  rig.host.subscribe(pull.key)
  pull.review('alice', { comments })
  const failure = { result: 'failure', log: 'boom' } as const
  pull.ci({ name: 'a', ...failure }, { name: 'b', ...failure, via: 'app' }, { name: 'c', ...failure, via: 'status' })
  await Promise.all(['boom', 'Why?', 'now'].map((text) => rig.trigger(text)))
  for (const { threads, channel } of rig.host.events) {
    for (const content of [{ type: 'receipt' }, { type: 'message', text: 'Yes' }] as const) {
      await source.write({
        ...rig.outgoing(channel?.thread ?? threads[0].key, content, channel!.address),
        doubtful: true,
      })
    }
  }
  await callTool(rig, 'review', { pullRequest: '#2', summary: 'Nits', comments }, [pull.key])
  await callTool(rig, 'issue', { action: 'create', title: 'Flaky', labels: ['bug'] })
  await callTool(rig, 'issue', { action: 'label', issue: '#1', labels: ['bug'] })
  await callTool(rig, 'issue', { action: 'search', query: 'bug' })
  await source.members!('writers')
  await source.repository!.pullRequest!(pull.key)
  await rig.stop()

  const { id, privateKey } = github.createApp('robot', ['acme'], {
    actions: 'read',
    statuses: 'read',
    pull_requests: 'read',
  })
  rig.secrets.APP_KEY = privateKey
  rig.options.app = { id, privateKeyEnv: 'APP_KEY' }
  await rig.source.repository!.names()
  await rig.source.repository!.identity!()
  // Without the permission for checks, the log is found through the workflow's jobs.
  for (const part of ['diff', 'ci'])
    await rig.source.reads!.read(`#2/${part}`, { repository: REPOSITORY, threads: [], ownThreads: [] })
}
