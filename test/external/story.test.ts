import { expect, test } from 'vitest'
import { playStory, setUpStory } from '../story/story.ts'
import { installOpencode } from './opencode.ts'

test('a GitHub comment becomes a merged pull request, with opencode as the agent', async () => {
  const story = await setUpStory('polling', await installOpencode())
  await playStory(story)
  expect(story.model.requests[0].tools).toContain('superagent_publish')
})
