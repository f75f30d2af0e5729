import { expect, onTestFinished } from 'vitest'
import { startGitHub } from '../../src/standins/github/github.ts'
import { MODEL_KEY, startTeam } from './team.ts'

/** The service on the stand-in's acme/widgets, where alice may ask. */
export async function startOnGitHub(script) {
  const github = await startGitHub()
  onTestFinished(() => github.close())
  const lines = Array.from({ length: 12 }, (_, i) => `line ${i}\n`).join('')
  const repo = github.createRepository('acme/widgets', { files: { 'README.md': lines }, writers: ['alice'] })
  const team = await startTeam(script, {
    repository: null,
    env: { DEEPSEEK_API_KEY: MODEL_KEY, GITHUB_TOKEN: github.token },
    settings: {
      sources: { github: github.sourceEntry('acme/widgets') },
      policy: { sources: { github: { allowed: ['alice'] } } },
    },
  })
  async function ticketOn({ key }) {
    const find = async () =>
      (await team.service.get('/api/tickets')).items.find(({ threadId }) => threadId === `github:${key}`)
    await expect.poll(find).toBeDefined()
    return team.watch((await find()).id)
  }
  return { ...team, github, repo, ticketOn }
}
