import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { workerPrompt } from '../../src/executor/prompt.ts'
import { bash, call, scenes } from '../../src/standins/model/script.ts'
import { serve } from '../runtime/rig.ts'
import { createRepository } from '../support/repository.ts'
import { commit, publish, report, startTeam } from './team.ts'

test('a request becomes a branch, and a follow-up goes on in the same Session, with the checkout untouched', async () => {
  const repository = createRepository(undefined, { branch: 'trunk' })
  const hookRan = join(repository.path, '../hook-ran')
  for (const hook of ['pre-receive', 'update', 'post-receive', 'reference-transaction'])
    writeFileSync(join(repository.path, '.git/hooks', hook), `#!/bin/sh\ntouch ${hookRan}\n`, { mode: 0o755 })
  repository.write({ 'README.md': 'Unsaved\n' })
  const index = readFileSync(join(repository.path, '.git/index'))
  const allowed = await serve((_request, response) => response.end('for'))
  const acknowledge = ({ cue }) => call('acknowledge', { trigger: /tr-\w+/.exec(cue)[0], text: 'On it.' })
  const team = await startTeam(
    scenes([
      {
        when: 'fix the typo',
        steps: [
          acknowledge,
          bash('cat README.md prepared; echo "$SUPERAGENT_BASE $FLAVOUR"; rm prepared'),
          publish(),
          commit('README.md', 'Hello'),
          bash('echo draft >notes.txt'),
          publish(),
          publish(),
          report('ready', 'Fixed.'),
        ],
      },
      {
        when: 'louder',
        steps: [bash('echo HELLO >README.md; git commit -qa --amend -m Shout'), publish(), report('ready', 'Louder.')],
      },
    ]),
    {
      repository,
      settings: {
        prompts: { communication: 'Be terse.' },
        executor: {
          prepare: 'false',
          repositories: {
            widgets: {
              prepare: `echo "$(curl -s ${allowed.url}) $SUPERAGENT_TICKET" >prepared`,
              network: { allow: [`127.0.0.1:${allowed.port}`] },
              env: { FLAVOUR: 'mint' },
              model: 'big',
              prompts: { delivery: 'One commit.' },
            },
          },
        },
      },
    },
  )

  const ticket = await team.ask('Please fix the typo {{scope}}')
  await ticket.ended()
  const { branch, session } = await ticket.read()
  const [, seen, empty, , , published, again] = team.results()
  expect(seen).toContain(`Helo\nfor ${ticket.id}\norigin/trunk mint`)
  expect(empty).toContain('nothing to publish')
  expect(published).toMatch(new RegExp(`Pushed \\w+ to the branch ${branch}.*not committed.*notes.txt`, 's'))
  expect(again).toBe(published)
  expect(repository.git('show', `${branch}:README.md`)).toBe('Hello')
  expect(repository.git('log', '-1', '--format=%an|%cn|%(trailers)', branch)).toBe(
    'Superagent|Superagent|Requested-by: alice',
  )
  expect(team.requests[0].model).toBe('big')
  expect(team.requests[0].messages[0].text).toContain(workerPrompt(team.service.context.config(), await ticket.read()))
  expect(team.requests[0].messages[0].text).toMatch(/Be terse.*One commit.*Your Mandate.*\{\{scope\}\}/s)

  await team.send('Now louder')
  await ticket.ended(2)
  expect((await ticket.read()).session).toEqual(session)
  expect(team.requests.at(-1).text).toContain('Please fix the typo')
  expect(repository.git('log', '--format=%s', `trunk..${branch}`)).toBe('Shout')
  expect(await ticket.messages()).toEqual(['On it.', 'Fixed.', 'Louder.'])

  expect(repository.agentBranches()).toEqual([branch])
  expect(readFileSync(join(repository.path, '.git/index'))).toEqual(index)
  expect(readFileSync(join(repository.path, 'README.md'), 'utf8')).toBe('Unsaved\n')
  expect(repository.git('branch', '--show-current')).toBe('trunk')
  expect(existsSync(hookRan)).toBe(false)
})
