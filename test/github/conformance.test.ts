import { expect, test } from 'vitest'
import { conformanceChecks } from '../../src/sources/conformance/suite.ts'
import kind from '../../src/sources/github/source.ts'
import { startGitHub } from '../../src/standins/github/github.ts'
import { pollingFor, REPOSITORY } from './rig.ts'

const checks = conformanceChecks({
  kind,
  async setUp() {
    const github = await startGitHub()
    const issue = github.createRepository(REPOSITORY).openIssue('alice', { title: 'A question' })
    return {
      options: { repositories: [REPOSITORY], apiUrl: github.apiUrl, polling: pollingFor('polling') },
      host: { secrets: { GITHUB_TOKEN: github.token } },
      mention: '@helper',
      happen(text) {
        // GitHub's times are whole seconds, so the past is at least one ago.
        const past = github.traffic.counts.requests === 0 ? 1000 : 0
        github.advance(-past)
        issue.comment('alice', `@helper ${text}`)
        github.advance(past)
      },
      written: () => issue.commentsBy('helper').map(({ body }) => body),
      close: () => github.close(),
    }
  },
})

test.each(checks)('$name', async ({ run }) => {
  await expect(run()).resolves.toBeUndefined()
})
