import { hash } from 'node:crypto'
import { expect, test } from 'vitest'
import { largeFilesOf } from '../../src/standins/github/git-lfs.ts'
import { bash, call, steps } from '../../src/standins/model/script.ts'
import { serve } from '../runtime/rig.ts'
import { startOnGitHub } from './on-github.ts'
import { commit, publish, report } from './team.ts'

const ATTRIBUTES = { '.gitattributes': '*.bin filter=lfs -text\n' }
const pointerTo = (text: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', text)}\nsize ${text.length}\n`

/** Uploads a file as a person's git would, and answers with its pointer. */
function upload(repo, text: string): string {
  largeFilesOf(repo).set(hash('sha256', text), Buffer.from(text))
  return pointerTo(text)
}

async function work(team) {
  const issue = team.repo.openIssue('alice', { title: 'Art', body: '@helper draw' })
  const ticket = await team.ticketOn(issue)
  await ticket.until({ report: 'ready' })
  return ticket
}

test('LFS files are fetched, brought up to date and published over HTTP', async () => {
  const meanwhile = () => (team.repo.push('alice', 'main', { 'later.bin': upload(team.repo, 'later\n') }), call('sync'))
  const team = await startOnGitHub(
    steps(
      commit('new.bin', 'new'),
      meanwhile,
      bash('git rebase -q origin/main; cat *.bin; git status --porcelain'),
      publish(),
      report('ready'),
    ),
  )
  team.repo.push('alice', 'main', { ...ATTRIBUTES, 'old.bin': upload(team.repo, 'old\n') })
  const ticket = await work(team)

  expect(team.requests[0].text).not.toContain('could not be fetched')
  expect(team.results()[2].trim()).toBe('later\nnew\nold')
  expect(team.repo.file('new.bin', (await ticket.read()).branch)).toBe(pointerTo('new\n'))
  expect(largeFilesOf(team.repo).get(hash('sha256', 'new\n'))?.toString()).toBe('new\n')
})

test('a submodule is checked out with its LFS files', async () => {
  const team = await startOnGitHub(steps(bash('cat art/logo.bin; git status --porcelain'), report('ready')))
  const art = team.github.createRepository('acme/art')
  art.push('acme', 'main', { ...ATTRIBUTES, 'logo.bin': upload(art, 'logo\n') })
  const link = `commit refs/heads/main\ncommitter a <a@example.com> now\ndata 0\nfrom refs/heads/main^0\nM 160000 ${art.head()} art\n`
  team.repo.push('alice', 'main', { '.gitmodules': '[submodule "art"]\npath = art\nurl = ../art.git\n' })
  team.repo.git.run(['fast-import', '--quiet', '--date-format=now'], link)
  await work(team)

  expect(team.requests[0].text).not.toContain('could not be')
  expect(team.results()[0].trim()).toBe('logo')
})

test('an LFS file that the server lacks is a warning, and the others still work', async () => {
  const look = bash('git config --local filter.lfs.clean; cat old.bin lost.bin')
  const team = await startOnGitHub(steps(look, report('ready')))
  team.repo.push('alice', 'main', {
    ...ATTRIBUTES,
    'old.bin': upload(team.repo, 'old\n'),
    'lost.bin': pointerTo('lost'),
  })
  await work(team)

  expect(team.requests[0].text).toContain('LFS files could not be fetched')
  expect(team.results()[0]).toContain(`git-lfs clean -- %f\nold\n${pointerTo('lost')}`.trim())
})

test("LFS files go to the server that the default branch names, without the Source's credential", async () => {
  const asked = []
  const recording = (name: string) =>
    serve(({ headers }, response) => {
      asked.push([name, headers.authorization])
      response.writeHead(422, { 'content-type': 'application/vnd.git-lfs+json' }).end('{"message":"Over quota"}')
    })
  const [named, planted] = [await recording('named'), await recording('planted')]
  const team = await startOnGitHub(
    steps(
      bash(`git config -f .lfsconfig lfs.url ${planted.url}`),
      commit('new.bin', 'new'),
      publish(),
      report('ready'),
    ),
  )
  team.repo.push('alice', 'main', { ...ATTRIBUTES, '.lfsconfig': `[lfs]\nurl = ${named.url}\n` })
  const ticket = await work(team)

  expect(asked).toEqual([['named', undefined]])
  expect(await ticket.refusals()).toEqual([expect.stringMatching(/Nothing was pushed.*Over quota/s)])
})
