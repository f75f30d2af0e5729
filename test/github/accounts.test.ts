import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { Fault, Refusal } from '../../src/domain/problem.ts'
import { verifyAccess } from '../../src/sources/github/init.ts'
import kind from '../../src/sources/github/source.ts'
import type { Permissions } from '../../src/standins/github/accounts.ts'
import { GIT_ENVIRONMENT } from '../../src/standins/github/git.ts'
import { createRig, REPOSITORY, type Rig } from './rig.ts'

function useApp(rig: Rig, owners: string[], permissions?: Permissions): void {
  const { id, privateKey } = rig.github.createApp('robot', owners, permissions)
  rig.secrets.APP_KEY = privateKey.replaceAll('\n', '\\n')
  rig.options.app = { id, privateKeyEnv: 'APP_KEY' }
}

const failures = async (rig: Rig) => (await rig.source.check!()).flatMap((check) => (check.ok ? [] : check.detail))

test('an App hears its name in each installation, and renews a token that ran out', async () => {
  const rig = await createRig('polling', { repositories: ['acme/*', 'globex/site'] })
  const site = rig.github.createRepository('globex/site')
  useApp(rig, ['acme', 'globex'])
  await rig.start()
  const issue = rig.repository.openIssue('alice', { title: 'Bug', body: '@robot one' })
  await rig.trigger('one')
  rig.github.accounts.expireAppTokens()
  await rig.source.write(rig.outgoing(issue.key, { type: 'message', text: '@robot here' }))
  site.openIssue('alice', { title: 'Bug', body: '@robot two' })
  await rig.trigger('two')
  expect(issue.commentsBy('robot[bot]')).toHaveLength(1)
  expect(rig.texts).toHaveLength(2)
  expect([...rig.host.concealed].filter((value) => value.startsWith('ghs_'))).toHaveLength(4)
  expect(await rig.source.repository!.identity!()).toMatchObject({ name: 'robot[bot]' })
})

test("git clones and pushes with the remote's credential, even just after the App's token ran out", async () => {
  const rig = await createRig()
  useApp(rig, ['acme'])
  const cwd = await mkdtemp(join(tmpdir(), 'github-git-'))
  onTestFinished(() => rm(cwd, { recursive: true }))
  const git = execa({ cwd, env: { ...GIT_ENVIRONMENT, GIT_TERMINAL_PROMPT: '0' }, extendEnv: false })
  const first = await rig.source.repository!.remote(REPOSITORY)
  await git`git -c ${`http.extraHeader=Authorization: ${first.authorization}`} clone ${first.url} .`
  rig.github.accounts.expireAppTokens()
  const push = ({ authorization }: typeof first) =>
    git`git -c ${`http.extraHeader=Authorization: ${authorization}`} push origin HEAD:refs/heads/agent/x`
  await expect(push(first)).rejects.toThrow(/Username|Authentication/)
  await push(await rig.source.repository!.remote(REPOSITORY))
  expect(rig.repository.head('agent/x')).toBe(rig.repository.head())
})

test('people are known by id: a name is looked up once, and `writers` follows write permission', async () => {
  const rig = await createRig('polling', { repositories: ['acme/*'] })
  rig.github.createRepository('acme/docs', { writers: ['alice', 'bob'] })
  const [alice, bob] = ['alice', 'bob'].map((login) => String(rig.github.user(login).id))
  expect(await rig.source.identify!('@Alice')).toEqual({ id: alice, name: 'alice' })
  await expect(rig.source.identify!('nobody')).rejects.toBeInstanceOf(Refusal)
  expect(await rig.source.members!('writers')).toEqual([
    { id: alice, name: 'alice', places: ['acme/docs', REPOSITORY] },
    { id: bob, name: 'bob', places: ['acme/docs'] },
  ])
  await expect(rig.source.members!('readers')).rejects.toThrow(/cannot sync/)

  await rig.start()
  rig.github.user('alice').login = 'alice-renamed'
  rig.repository.openIssue('alice', { title: '@helper from whoever took the name' })
  expect((await rig.trigger('whoever')).actor).not.toMatchObject({ id: alice })
})

test('a sync that GitHub denies is a Fault, and one that it fails to answer is not', async () => {
  const rig = await createRig()
  rig.github.traffic.fail({ match: /collaborators/, status: 403 })
  await expect(rig.source.members!('writers')).rejects.toBeInstanceOf(Fault)
  rig.github.traffic.fail({ match: /collaborators/, status: 502, times: Infinity })
  await expect(rig.source.members!('writers')).rejects.not.toBeInstanceOf(Fault)
})

test('doctor passes a classic and a fine-grained token, changing nothing', async () => {
  const rig = await createRig()
  expect(await failures(rig)).toEqual([])
  rig.secrets.GITHUB_TOKEN = rig.github.accounts.fineGrainedToken('helper')
  expect(await failures(rig)).toEqual([])
  expect(rig.repository.conversations).toEqual([])
})

test('doctor names each missing permission, repository, installation and secret', async () => {
  const rig = await createRig('polling', { repositories: [REPOSITORY, 'acme/typo', 'globex/site'] })
  useApp(rig, ['acme'], { contents: 'read', issues: 'write', statuses: 'read' })
  delete rig.secrets.WEBHOOK_SECRET
  expect(await failures(rig)).toEqual([
    'Missing for acme/widgets: Contents: write, Pull requests: write, Actions: read, Checks: read',
    expect.stringMatching(/404 to GET \/repos\/acme\/typo/),
    'The GitHub App is not installed for globex',
    'WEBHOOK_SECRET is not set',
  ])
})

test("doctor names a refused token, a key that is none, and a person's token with no handle", async () => {
  const rig = await createRig()
  rig.host.allowed.add(String(rig.github.user('helper').id))
  expect(await failures(rig)).toEqual([expect.stringMatching(/addresses a person/)])
  await rig.stop()
  rig.github.accounts.revoke(rig.github.token)
  expect(await failures(rig)).toEqual([expect.stringMatching(/401.*Bad credentials/)])
  await rig.stop()
  rig.options.app = { id: 1, privateKeyEnv: 'WEBHOOK_SECRET' }
  expect(await failures(rig)).toEqual(['WEBHOOK_SECRET does not hold a private key'])
})

test('init learns the login, and says what is wrong with its answers', async () => {
  const { github, repository } = await createRig()
  const answers = { secret: github.token, repository: `${repository.url}.git`, apiUrl: `${github.apiUrl}/` }
  expect(await verifyAccess(answers)).toEqual({ login: 'helper', repository: REPOSITORY, apiUrl: github.apiUrl })
  await expect(verifyAccess({ ...answers, secret: 'wrong' })).rejects.toThrow(/Bad credentials/)
  await expect(verifyAccess({ ...answers, secret: github.accounts.classicToken('bob') })).rejects.toThrow(/Write role/)
  await expect(verifyAccess({ ...answers, repository: 'widgets' })).rejects.toMatchObject({
    fix: expect.stringContaining('OWNER/NAME'),
  })
})

test('options take a repository as people paste it, and refuse what cannot be meant', () => {
  const repositories = ['https://github.com/a/b/issues/1', 'git@github.com:a/c.git', 'a/*']
  expect(kind.options.parse({ repositories, handle: 'robot', apiUrl: 'https://github.com/' })).toMatchObject({
    repositories: ['a/b', 'a/c', 'a/*'],
    handle: '@robot',
    apiUrl: 'https://api.github.com',
  })
  const wrong = [
    { repositories: ['a/..'] },
    { tokenEnv: 'ghp_abc' },
    { tokenEnv: 'T', app: { id: 1, privateKeyEnv: 'K' } },
    { receive: ['all'] },
  ]
  for (const options of wrong) expect(kind.options.safeParse({ repositories, ...options }).success).toBe(false)
})
